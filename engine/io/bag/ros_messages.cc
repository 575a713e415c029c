#include "engine/io/bag/ros_messages.h"

#include "engine/io/bag/cursor.h"
#include "engine/io/camera/camera_file.h"

namespace fathom {
namespace {

// CDR has four bytes that give the byte order, and then aligns each value to its own size.
class CdrReader {
 public:
  explicit CdrReader(std::string_view message) : fields_(Open(message)) {}

  template <class T>
  T Read() {
    fields_.Take(-fields_.position() % sizeof(T));
    return fields_.Read<T>();
  }

  // A string's length counts a final null.
  std::string_view Text() {
    const std::string_view text = fields_.Take(Read<uint32_t>());
    return text.substr(0, text.find('\0'));
  }

  template <class T>
  std::vector<double> Numbers(uint32_t count) {
    std::vector<double> numbers;
    while (numbers.size() < count) numbers.push_back(Read<T>());
    return numbers;
  }

  // Returns as much of a sequence of bytes as there is.
  std::string_view Bytes() {
    const auto count = Read<uint32_t>();
    return fields_.rest().substr(0, count);
  }

  double Stamp() {
    const double seconds = Read<int32_t>();
    return seconds + Read<uint32_t>() / 1e9;
  }

 private:
  static Cursor Open(std::string_view message) {
    if (message.size() < 4 || message[0] != 0 || (message[1] != 0 && message[1] != 1)) {
      throw std::runtime_error(
          "not plain CDR; if the bag compresses each message, undo that with `ros2 bag convert`");
    }
    return Cursor(message.substr(4), /*big_endian=*/message[1] == 0);
  }

  Cursor fields_;
};

absl::StatusOr<CameraCalibration> CalibrationIfAny(const FileFields& fields) {
  if (fields.at("k").numbers[0] == 0) return absl::NotFoundError("the camera is not calibrated");
  return CalibrationOf(fields);
}

}  // namespace

RosType RosTypeOf(std::string_view schema) {
  if (schema == "sensor_msgs/msg/Image") return RosType::kImage;
  if (schema == "sensor_msgs/msg/CompressedImage") return RosType::kCompressedImage;
  return schema == "sensor_msgs/msg/CameraInfo" ? RosType::kCameraInfo : RosType::kOther;
}

absl::StatusOr<RosImage> ParseRosImage(std::string_view message, RosType type) {
  return CatchAs(absl::StatusCode::kInvalidArgument, [&]() -> absl::StatusOr<RosImage> {
    CdrReader cdr(message);
    RosImage image{.seconds = cdr.Stamp(), .frame_id = cdr.Text()};
    image.compressed = type == RosType::kCompressedImage;
    if (image.compressed) {
      image.encoding = cdr.Text();
    } else {
      image.height = cdr.Read<uint32_t>();
      image.width = cdr.Read<uint32_t>();
      image.encoding = cdr.Text();
      image.big_endian = cdr.Read<uint8_t>() != 0;
      image.row_bytes = cdr.Read<uint32_t>();
    }
    image.data = cdr.Bytes();
    return image;
  });
}

absl::StatusOr<RosCameraInfo> ParseRosCameraInfo(std::string_view message) {
  return CatchAs(absl::StatusCode::kInvalidArgument, [&]() -> absl::StatusOr<RosCameraInfo> {
    CdrReader cdr(message);
    cdr.Stamp();
    RosCameraInfo info;
    info.frame_id = cdr.Text();
    FileFields fields;
    for (const char* key : {"height", "width"}) fields[key].numbers = cdr.Numbers<uint32_t>(1);
    fields["distortionmodel"].text = cdr.Text();
    fields["d"].numbers = cdr.Numbers<double>(cdr.Read<uint32_t>());
    fields["k"].numbers = cdr.Numbers<double>(9);
    cdr.Numbers<double>(9);  // The rotation of a stereo pair's rectification.
    const std::vector<double> p = cdr.Numbers<double>(12);
    cdr.Numbers<uint32_t>(2);  // Binning changes only the resolution.
    for (const char* key : {"roi.xoffset", "roi.yoffset", "roi.height", "roi.width"})
      fields[key].numbers = cdr.Numbers<uint32_t>(1);
    info.raw = CalibrationIfAny(fields);
    fields.erase("distortionmodel");
    fields.erase("d");
    if (p[0] != 0) fields["k"].numbers = {p[0], p[1], p[2], p[4], p[5], p[6], p[8], p[9], p[10]};
    info.rectified = CalibrationIfAny(fields);
    return info;
  });
}

}  // namespace fathom
