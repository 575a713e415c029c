#include "engine/stages/backbone/config.h"

#include <stdexcept>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <nlohmann/json.hpp>

#include "engine/stages/backbone/weights.h"

namespace fathom {
namespace {

using Json = nlohmann::json;

// An absent setting has the library's default, which is the `supported` value in every case here.
void Require(const Json& config, const char* key, const Json& supported) {
  if (config.contains(key) && config.at(key) != supported)
    throw std::runtime_error(absl::StrCat(key, " must be ", supported.dump()));
}

void CheckEncoder(const Json& encoder) {
  Require(encoder, "model_type", "dinov2");
  Require(encoder, "hidden_act", "gelu");
  Require(encoder, "use_swiglu_ffn", false);
  Require(encoder, "mlp_ratio", 4);
  Require(encoder, "layer_norm_eps", 1e-6);
  if (encoder.value("hidden_size", 768.0) !=
      kHeadWidth * encoder.value("num_attention_heads", 12.0))
    throw std::runtime_error("hidden_size must be 64 times num_attention_heads");
}

// The library numbers the embedding as stage 0, and counts negative stages from the end.
std::vector<int32_t> ReadTaps(const Json& encoder, int blocks) {
  std::vector<double> stages;
  if (const auto indices = encoder.find("out_indices");
      indices != encoder.end() && !indices->is_null()) {
    indices->get_to(stages);
  } else {
    for (const std::string& name : encoder.value("out_features", std::vector<std::string>())) {
      if (!absl::SimpleAtod(absl::StripPrefix(name, "stage"), &stages.emplace_back())) break;
    }
  }
  std::vector<int32_t> taps;
  for (const double stage : stages) {
    const double block = stage < 0 ? stage + blocks : stage - 1;
    taps.push_back(block >= 0 && block < blocks ? block : -1);
  }
  if (!AreTaps(taps, blocks))
    throw std::runtime_error(
        absl::StrCat("out_indices must be 4 ascending stages from 1 to ", blocks));
  return taps;
}

CheckpointConfig ReadDepthAnything(const Json& config, int blocks) {
  if (!config.contains("backbone_config") || !config.at("backbone_config").is_object())
    throw std::runtime_error("backbone_config is missing");
  const Json& encoder = config.at("backbone_config");
  CheckEncoder(encoder);
  Require(encoder, "apply_layernorm", true);
  Require(config, "reassemble_factors", {4, 2, 1, 0.5});
  if (config.value("head_in_index", -1.0) != 3) Require(config, "head_in_index", -1);
  CheckpointConfig result{ReadTaps(encoder, blocks)};
  const std::string type = config.value("depth_estimation_type", "relative");
  if (type == "relative") return result;
  if (type != "metric")
    throw std::runtime_error("depth_estimation_type must be relative or metric");
  const double range = config.value("max_depth", 1.0);
  if (range < 1e-3 || range > 1e6) throw std::runtime_error("max_depth must be from 0.001 to 1e6");
  result.max_depth_m = range;
  return result;
}

}  // namespace

CheckpointConfig ParseCheckpointConfig(std::string_view json, int blocks) {
  try {
    const Json config = json.empty() ? Json() : Json::parse(json);
    if (config.contains("model_type")) {
      const std::string type = config.at("model_type");
      if (type == "depth_anything") return ReadDepthAnything(config, blocks);
      if (type != "dinov2") throw std::runtime_error("model_type must be dinov2 or depth_anything");
      CheckEncoder(config);
    }
  } catch (const std::exception& error) {
    throw std::runtime_error(absl::StrCat("config.json: ", error.what()));
  }
  // The Large size is the one whose taps are not evenly spaced.
  return {blocks == 24 ? std::vector{4, 11, 17, 23} : EvenTaps(blocks)};
}

}  // namespace fathom
