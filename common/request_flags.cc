#include "common/request_flags.h"

#include <absl/strings/str_join.h>

#include "common/flags.h"
#include "common/request_options.h"
#include "engine/io/camera/camera_file.h"
#include "proto/cameras.h"

namespace fathom {

CLI::Option* AddRequestFlag(CLI::App& app, std::string_view name, v1::StreamSettings& settings) {
  const RequestOption& option = RequestOptionNamed(name);
  const std::string flag = absl::StrCat("--", name);
  const auto set = [flag, &option, &settings](const std::string& text) {
    const absl::Status status = option.set(text, settings);
    if (!status.ok()) throw CLI::ValidationError(flag, std::string(status.message()));
  };
  if (option.form.empty()) return app.add_flag_callback(flag, [set] { set(""); }, option.help);
  const auto set_all = [set](const std::vector<std::string>& uses) {
    std::ranges::for_each(uses, set);
  };
  CLI::Option* added =
      option.repeats ? app.add_option_function<std::vector<std::string>>(flag, set_all, option.help)
                           ->allow_extra_args(false)
                     : app.add_option_function<std::string>(flag, set, option.help);
  return added->type_name(option.choices.empty() ? std::string(option.form)
                                                 : absl::StrJoin(option.choices, "|"));
}

absl::StatusOr<GivenCamera> CameraFlags::Read() const {
  if (file.empty()) return ReadCamera(given.each_frame());
  ASSIGN_OR_RETURN(const CameraCalibration calibration, About("--camera", ReadCameraFile(file)));
  return GivenCamera{.calibration = calibration};
}

void AddCamera(CLI::App& app, CameraFlags& flags) {
  CLI::Option* fov = AddRequestFlag(app, "fov", flags.given);
  CLI::Option* intrinsics = AddRequestFlag(app, "intrinsics", flags.given)->excludes(fov);
  AddPath(app, "--camera", flags.file, RequestOptionNamed("camera").help)
      ->excludes(fov)
      ->excludes(intrinsics);
}

}  // namespace fathom
