#include "server/http/openapi.h"

#include <nlohmann/json.hpp>

#include "server/http/assets.h"
#include "server/http/order.h"

namespace fathom {
namespace {

using Json = nlohmann::ordered_json;

Json SchemaOf(const RequestOption& option) {
  Json schema = {{"type", "number"}};
  if (option.form.empty()) {
    schema["type"] = "boolean";
  } else if (!option.choices.empty()) {
    schema = {{"type", "string"}, {"enum", option.choices}};
  } else if (option.form == kFileForm) {
    schema = {{"type", "string"}, {"contentMediaType", "application/octet-stream"}};
  } else if (option.form.find(',') != std::string_view::npos) {
    schema = {{"type", "string"}, {"description", option.form}};
  }
  return option.repeats ? Json{{"type", "array"}, {"items", schema}} : schema;
}

void AddOptions(std::string_view path, Json& operation) {
  Json& parameters = operation["parameters"];
  parameters[0]["schema"]["items"]["enum"] = FormatsAt(path);
  Json& fields = operation["requestBody"]["content"]["multipart/form-data"]["schema"]["properties"];
  for (const RequestOption& option : RequestOptions()) {
    if ((option.uses & OptionUsesAt(path)) == 0) continue;
    if (option.form == kFileForm) {
      (fields[option.name] = SchemaOf(option))["description"] = option.help;
    } else {
      parameters.push_back({{"name", option.name},
                            {"in", "query"},
                            {"description", option.help},
                            {"schema", SchemaOf(option)}});
    }
  }
}

}  // namespace

Json DescribeApi() {
  Json api = Json::parse(FindAsset("openapi.json").value_or(Asset()).contents);
  api["info"]["version"] = FATHOM_VERSION;
  for (const std::string_view path : {kDepthPath, kStereoPath})
    AddOptions(path, api["paths"][path]["post"]);
  return api;
}

}  // namespace fathom
