#include "engine/base/bytes.h"
#include "engine/io/image/header.h"
#include "tests/engine/io/image_files.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

std::string Box(const std::string& type, const std::string& contents) {
  return BigEndian(8 + contents.size(), 4) + type + contents;
}

std::string FullBox(const std::string& type, const std::string& contents, int version = 0) {
  return Box(type, BigEndian(version << 24, 4) + contents);
}

// The first box of that type, whole.
std::string FindBox(const std::string& file, const std::string& type) {
  const size_t start = file.find(type) - 4;
  return file.substr(start, ReadUint32(file, start, std::endian::big));
}

std::string SizeBox(int side) { return FullBox("ispe", BigEndian(side, 4) + BigEndian(side, 4)); }

struct Item {
  std::string type;
  std::string data;
  std::string properties;  // A byte for each: its place in the list, from 1.
};

// Items are numbered from 1, and the first is the primary one.
std::string Container(const std::vector<Item>& items, const std::string& properties,
                      const std::string& references) {
  const std::string brand = Box("ftyp", "mif1" + BigEndian(0, 4) + "mif1");
  std::string data;
  std::string places;
  std::string kinds;
  std::string owners;
  for (int number = 1; const Item& item : items) {
    const std::string id = BigEndian(number++, 2);
    absl::StrAppend(&places, id, BigEndian(1, 4), BigEndian(brand.size() + 8 + data.size(), 4),
                    BigEndian(item.data.size(), 4));
    kinds += FullBox("infe", absl::StrCat(id, BigEndian(0, 2), item.type, BigEndian(0, 1)), 2);
    absl::StrAppend(&owners, id, BigEndian(item.properties.size(), 1), item.properties);
    data += item.data;
  }
  const std::string count = BigEndian(items.size(), 2);
  return brand + Box("mdat", data) +
         FullBox("meta", FullBox("hdlr", BigEndian(0, 4) + "pict" + std::string(13, '\0')) +
                             FullBox("pitm", BigEndian(1, 2)) +
                             FullBox("iloc", BigEndian(0x4400, 2) + count + places) +
                             FullBox("iinf", count + kinds) + FullBox("iref", references) +
                             Box("iprp", Box("ipco", properties) +
                                             FullBox("ipma", BigEndian(0, 2) + count + owners)));
}

std::string CodedData(const std::string& avif) { return FindBox(avif, "mdat").substr(8); }

TEST(Heif, IsRefusedIfTruncatedOrTooLarge) {
  const std::string file = Avif(Noise({96, 64}, CV_8UC3, 1));
  for (size_t size = 40; size < file.size(); size += size / 8) {
    EXPECT_THAT(Outcome(DecodeImage(file.substr(0, size))),
                HasSubstr("damaged or truncated HEIC or AVIF"))
        << size;
  }
  EXPECT_EQ(Must(ReadHeader(file)).width, 96);
  EXPECT_THAT(Outcome(DecodeImage(file, {.max_pixels = 6000})), HasSubstr("96x64, over the limit"));
}

TEST(Heif, IsRefusedIfFilledWithZeros) {
  std::string avif = Avif(Noise({96, 64}, CV_8UC3, 1));
  std::fill(avif.end() - 500, avif.end(), '\0');
  EXPECT_THAT(Outcome(DecodeImage(avif)), HasSubstr("filled with zeros"));
  // The check comes before the codec, so this HEIC needs no real picture.
  const std::string slice =
      BigEndian(300, 4) + std::string(100, 'a') + std::string(100, '\0') + std::string(100, 'a');
  const std::string heic =
      Container({{"hvc1", slice, "\1\2"}}, SizeBox(64) + Box("hvcC", std::string(23, '\0')), "");
  EXPECT_THAT(Outcome(DecodeImage(heic)), HasSubstr("filled with zeros"));
}

TEST(Heif, ADeclaredCropKeepsTheFocalLengthOfTheWholeFrame) {
  const cv::Mat3b whole = cv::Mat3b::zeros(128, 128);
  whole(cv::Rect(32, 48, 64, 32)).setTo(200);
  const std::string avif = Avif(whole);
  std::string crop;
  for (const int value : {64, 1, 32, 1, 0, 1, 0, 1}) crop += BigEndian(value, 4);
  constexpr int kEquivalentTag = 0xa405;
  const Image image = Must(
      DecodeImage(Container({{"av01", CodedData(avif), "\1\2\3"},
                             {"Exif", BigEndian(0, 4) + ExifBlock({}, {{{kEquivalentTag, 28}}})}},
                            SizeBox(128) + FindBox(avif, "av1C") + Box("clap", crop),
                            Box("cdsc", BigEndian(0x0002'0001'0001, 6)))));
  EXPECT_LE(LargestDifference(image.pixels, cv::Mat3b(32, 64, cv::Vec3b::all(200))), 8);
  EXPECT_NEAR(image.camera.focal_pixels(), 28 * std::hypot(128, 128) / std::hypot(36, 24), 1e-4);
}

TEST(Heif, MayHaveThePixelsAndTheTilesOfAPhonesLargestPhotographs) {
  constexpr int kTiles = 32;  // Each way.
  constexpr int kTileSide = 448;
  const std::string avif = Avif(cv::Mat3b(kTileSide, kTileSide, cv::Vec3b(50, 100, 150)));
  const std::string side = BigEndian(kTiles * kTileSide, 2);
  std::vector<Item> items(1 + kTiles * kTiles, {"av01", CodedData(avif), "\1\2"});
  items[0] = {"grid", BigEndian((kTiles - 1) * 0x101, 4) + side + side, "\3"};
  std::string tiles = BigEndian(1, 2) + BigEndian(kTiles * kTiles, 2);
  for (int item = 2; item <= items.size(); ++item) tiles += BigEndian(item, 2);
  const Image image = Must(DecodeImage(
      Container(items, SizeBox(kTileSide) + FindBox(avif, "av1C") + SizeBox(kTiles * kTileSide),
                Box("dimg", tiles))));
  EXPECT_EQ(image.size(), cv::Size(14336, 14336));
  EXPECT_LE(cv::norm(cv::Vec3f(image.pixels(14335, 14335)) - cv::Vec3f(50, 100, 150)), 4);
}

}  // namespace
}  // namespace fathom
