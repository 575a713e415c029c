#include "client/cli/context.h"

#include <iostream>

#include <absl/strings/escaping.h>
#include <nlohmann/json.hpp>

#include "common/printable.h"
#include "engine/base/parallel.h"
#include "proto/cameras.h"

namespace fathom {
namespace {

using Json = nlohmann::ordered_json;

// NOLINTNEXTLINE(misc-no-recursion): objects nest only a few levels deep.
Json WithExactNames(const Json& json) {
  if (!json.is_object()) return json;
  Json exact = Json::object();
  for (const auto& [key, value] : json.items()) {
    const auto* text = value.get_ptr<const std::string*>();
    if (text == nullptr || IsUtf8(*text)) {
      exact[key] = WithExactNames(value);
    } else {
      exact[key] = Printable(*text);
      exact[key + "_base64"] = absl::Base64Escape(*text);
    }
  }
  return exact;
}

template <class Work>
auto WithVideo(const VideoSupport* video, const fs::path& path, const Work& work) {
  using Outcome = absl::StatusOr<decltype(work())>;
  return About(path.string(), CatchAs(absl::StatusCode::kInvalidArgument, [&]() -> Outcome {
                 if (video != nullptr) return work();
                 return absl::FailedPreconditionError(
                     "video needs the program fathom-video, which this installation lacks; ./dev "
                     "install and "
                     "the conda package have it, and the Python package does not");
               }));
}

}  // namespace

absl::StatusOr<std::unique_ptr<FrameReader>> Context::ReadVideo(const fs::path& path,
                                                                const VideoFlags& flags) const {
  return WithVideo(video, path, [&] { return video->read(path, flags); });
}

absl::StatusOr<FilmReport> Context::WriteFilm(const Film& film) const {
  RETURN_IF_ERROR(outputs.Check(film.out));
  RETURN_IF_ERROR(CreateFolders(fs::absolute(film.out).parent_path()));
  return WithVideo(video, film.clip.path, [&] { return video->write(*this, film); });
}

v1::EstimateDepthRequest Context::FullSizeRequest(std::string image) const {
  v1::EstimateDepthRequest whole = request;
  whole.set_image(std::move(image));
  whole.set_full_size(true);
  return whole;
}

absl::StatusOr<Camera> Context::CameraInUse(const GivenCamera& given, const Camera& own) const {
  ASSIGN_OR_RETURN(const GivenCamera used, given.empty() ? ReadCamera(model) : given);
  RETURN_IF_ERROR(used.CheckFits(own.size));
  return used.Or(own);
}

int BatchConcurrency() { return AvailableCpus() + 1; }

void PrintJson(const Json& json) {
  const std::string line =
      WithExactNames(json).dump(-1, ' ', false, Json::error_handler_t::replace);
  std::cout << PrintableJson(line) + "\n" << std::flush;
}

}  // namespace fathom
