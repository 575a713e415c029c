#include "engine/io/camera/fields.h"

#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <yaml-cpp/yaml.h>
#include <opencv2/core.hpp>

namespace fathom {
namespace {

// No field of a camera is this long. The limit also bounds what YAML's aliases can multiply.
constexpr size_t kMaxItems = 32;

std::string KeyOf(std::string_view name) {
  return absl::AsciiStrToLower(absl::StrReplaceAll(name, {{"_", ""}}));
}

double NumberOf(const YAML::Node& node) {
  double number = 0;
  return node.IsScalar() && absl::SimpleAtod(node.Scalar(), &number) ? number : NAN;
}

FileField FieldOf(const YAML::Node& node) {
  if (node.IsScalar()) return {node.Scalar().substr(0, kMaxItems), {NumberOf(node)}};
  FileField field;
  if (!node.IsSequence() || node.size() > kMaxItems) return field;
  for (const YAML::Node& item : node) {
    if (!item.IsSequence() || item.size() > kMaxItems) {
      field.numbers.push_back(NumberOf(item));
      continue;
    }
    for (const YAML::Node& cell : item) field.numbers.push_back(NumberOf(cell));
  }
  return field;
}

// JSON is YAML too. OpenCV's own YAML reader is not used, because it fails on what ROS prints.
FileFields ParseYaml(std::string_view text) {
  FileFields fields;
  const YAML::Node root = YAML::Load(std::string(text));
  if (!root.IsMap()) return fields;
  for (const auto& entry : root) {
    const std::string key = KeyOf(entry.first.Scalar());
    const YAML::Node& value = entry.second;
    if (!value.IsMap()) {
      fields[key] = FieldOf(value);
    } else if (value.size() <= kMaxItems) {
      for (const auto& inner : value) {
        const std::string name = KeyOf(inner.first.Scalar());
        fields[name == "data" ? key : absl::StrCat(key, ".", name)] = FieldOf(inner.second);
      }
    }
  }
  return fields;
}

FileFields ParseXml(std::string_view text) {
  FileFields fields;
  const cv::FileStorage storage(std::string(text), cv::FileStorage::READ | cv::FileStorage::MEMORY);
  for (const cv::FileNode& node : storage.root()) {
    const cv::FileNode value = node.isMap() ? node["data"] : node;
    FileField& field = fields[KeyOf(node.name())];
    if (value.isString()) field.text = value.string().substr(0, kMaxItems);
    if (value.size() > kMaxItems) continue;
    for (const cv::FileNode& item : value)
      field.numbers.push_back(item.isReal() || item.isInt() ? item.real() : NAN);
  }
  return fields;
}

}  // namespace

absl::StatusOr<FileFields> ParseFields(std::string_view text) {
  const std::string_view start =
      absl::StripLeadingAsciiWhitespace(absl::StripPrefix(text, "\xef\xbb\xbf"));
  const bool xml = start.starts_with('<');
  return About(xml ? "not XML as OpenCV writes it" : "not valid YAML or JSON",
               CatchAs(absl::StatusCode::kInvalidArgument, [&]() -> absl::StatusOr<FileFields> {
                 return xml ? ParseXml(start) : ParseYaml(text);
               }));
}

}  // namespace fathom
