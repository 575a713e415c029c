// EXR and npy files as their writers save depth.
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfStdIO.h>

#include "engine/base/bytes.h"
#include "engine/dataset/depth_file.h"
#include "engine/io/formats/depth_header.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

using ExrPart = std::map<std::string, float>;  // Each channel has one value throughout.

// The data window is 4x3, at the origin of the display window.
std::string ExrOf(const std::vector<ExrPart>& parts, cv::Size display = {4, 3}) {
  const Imath::Box2i window({0, 0}, {3, 2});
  std::vector<Imf::Header> headers;
  for (const ExrPart& part : parts) {
    Imf::Header& header = headers.emplace_back(display.width, display.height, window);
    header.setName(absl::StrCat("part", headers.size()));
    header.setType(Imf::SCANLINEIMAGE);
    for (const auto& [name, value] : part) header.channels().insert(name, Imf::Channel(Imf::HALF));
  }
  Imf::StdOSStream stream;
  {
    Imf::MultiPartOutputFile file(stream, headers.data(), headers.size());
    for (int i = 0; i < parts.size(); ++i) {
      Imf::FrameBuffer buffer;
      std::vector<cv::Mat> planes;
      for (const auto& [name, value] : parts[i])
        buffer.insert(name, Imf::Slice::Make(
                                Imf::HALF, planes.emplace_back(3, 4, CV_16F, value).data, window));
      Imf::OutputPart part(file, i);
      part.setFrameBuffer(buffer);
      part.writePixels(3);
    }
  }
  return stream.str();
}

TEST(ExrDepth, IsFoundInWhicheverChannelItsWriterUses) {
  const ExrPart picture = {{"View.Combined.R", 1}, {"View.Combined.G", 3}, {"View.Combined.B", 4}};
  for (const std::vector<ExrPart>& parts : std::vector<std::vector<ExrPart>>{
           {{{"R", 2.5}}},
           {{{"V", 2.5}}},
           {{{"Y", 2.5}, {"A", 1}}},
           {{{"R", 1}, {"G", 3}, {"B", 4}, {"Z", 2.5}}},
           {{{"R", 2.5}, {"G", 2.5}, {"B", 2.5}, {"A", 1}}},
           {{{"R", 2.5}, {"G", 0}, {"B", 0}}},
           {{{"View.Denoising Depth.Z", 7}, {"View.Depth.Z", 2.5}, {"View.Mist.Z", 1}}},
           {{{"N.X", 1}, {"N.Y", 1}, {"N.Z", 1}, {"Z.Z", 2.5}}},
           {picture, {{"View.Depth.Z", 2.5}}}}) {
    EXPECT_EQ(LargestDifference(Must(DecodeHint(ExrOf(parts), {})), cv::Mat1f(3, 4, 2.5f)), 0)
        << parts.back().begin()->first;
  }
  EXPECT_THAT(Outcome(DecodeHint(ExrOf({picture}), {})), HasSubstr("a colour picture"));
  EXPECT_THAT(Outcome(DecodeHint(ExrOf({{{"A.Depth.Z", 1}, {"B.Depth.Z", 2}}}), {})),
              HasSubstr("any of the channels A.Depth.Z, B.Depth.Z"));
}

TEST(ExrDepth, CoversItsDisplayWindowWithinTheLimit) {
  const std::string file = ExrOf({{{"Z", 2}}}, {8, 6});
  const cv::Mat1f depth = Must(DecodeHint(file, {}));
  EXPECT_EQ(depth.size(), cv::Size(8, 6));
  EXPECT_EQ(cv::countNonZero(depth), 12);
  EXPECT_EQ(Must(ReadDepthHeader(file)).width, 8);
  EXPECT_THAT(Outcome(DecodeHint(file.substr(0, file.size() - 5), {})), HasSubstr("truncated"));
  EXPECT_THAT(Outcome(DecodeHint(ExrOf({{{"Z", 2}}}, {90'000, 90'000}), {})),
              HasSubstr("90000x90000"));
}

TEST(NpyDepth, TakesLaterVersionsAndAxesOfLengthOne) {
  // NOLINTNEXTLINE(google-runtime-float): NumPy's longdouble is the platform's.
  const std::array<long double, 2> wide = {1.5, 2};
  const std::array<uint16_t, 2> narrow = {1500, 2000};
  for (const auto& [type, values] : {std::pair(absl::StrCat("<f", sizeof(wide[0])), BytesOf(&wide)),
                                     {"=u2", BytesOf(&narrow)}}) {
    for (const char* shape : {"(1, 2)", "(1, 2, 1)", "(1, 1, 2)", "(1,1,1,2,)"}) {
      const std::string header = absl::StrCat("{'descr': '", type, "', 'shape': ", shape, "}");
      const uint32_t length = header.size();
      const std::string file =
          absl::StrCat(std::string("\x93NUMPY\2\0", 8), BytesOf(&length), header, values);
      EXPECT_EQ(LargestDifference(Must(DecodeHint(file, {})), cv::Mat1f({1, 2}, {1.5, 2})), 0)
          << shape;
    }
  }
}

}  // namespace
}  // namespace fathom
