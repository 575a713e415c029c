// Colour spaces and transparency, in each format that declares them.
#include <lcms2.h>
#include <tiff.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/io/image/raw.h"
#include "tests/engine/io/image_files.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

constexpr cmsCIExyYTRIPLE kBt2020 = {{0.708, 0.292, 1}, {0.17, 0.797, 1}, {0.131, 0.046, 1}};

// Smooth colours, with a white corner.
cv::Mat3b Colours() {
  cv::Mat3b colours;
  cv::resize(Noise({3, 3}, CV_8UC3, 1, 40, 256), colours, {64, 64});
  colours(cv::Rect(0, 0, 16, 16)) = cv::Vec3b(255, 255, 255);
  return colours;
}

// Colours() in the space of `profile`, from 0 to 1, by Little CMS itself. It closes `profile`.
cv::Mat3f ColoursIn(cmsHPROFILE profile) {
  cmsHPROFILE srgb = cmsCreate_sRGBProfile();
  cmsHTRANSFORM transform =
      cmsCreateTransform(srgb, TYPE_BGR_8, profile, TYPE_BGR_FLT, INTENT_RELATIVE_COLORIMETRIC, 0);
  const cv::Mat3f converted(Colours().size());
  cmsDoTransform(transform, Colours().data, converted.data, converted.total());
  cmsDeleteTransform(transform);
  cmsCloseProfile(srgb);
  cmsCloseProfile(profile);
  return converted;
}

cmsHPROFILE WideProfile(double gamma) {
  constexpr cmsCIExyY kD65 = {0.3127, 0.329, 1};
  cmsToneCurve* curve = cmsBuildGamma(nullptr, gamma);
  cmsHPROFILE profile =
      cmsCreateRGBProfile(&kD65, &kBt2020, std::array{curve, curve, curve}.data());
  cmsFreeToneCurve(curve);
  return profile;
}

cv::Mat Quantised(const cv::Mat& values, int bits) {
  cv::Mat samples;
  values.convertTo(samples, bits == 8 ? CV_8U : CV_16U, (1 << bits) - 1);
  return samples;
}

// BT.2020 light, with white at 1, as the signal of ITU-R BT.2100.
cv::Mat3f HdrSignal(const cv::Mat3f& light, int transfer) {
  cv::Mat3f signal = light * 203;
  for (cv::Vec3f& nits : signal) {
    const double luminance = nits.dot({0.0593f, 0.678f, 0.2627f}) / 1000;
    for (float& value : nits.val) {
      const double power = std::pow(value / 10000, 0.1593017578125);
      const double scene = value / 1000 * std::pow(luminance, -1 / 6.0);
      if (transfer == kTransferPq) {
        value = std::pow((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power), 78.84375);
      } else {
        value = scene <= 1 / 12.0 ? std::sqrt(3 * scene)
                                  : 0.17883277 * std::log(12 * scene - 0.28466892) + 0.55991073;
      }
    }
  }
  return signal;
}

std::string CodedPng(const cv::Mat3f& signal, char primaries, char transfer) {
  return WithChunk(Encoded(".png", Quantised(signal, 16)), "cICP", {primaries, transfer, 0, 1});
}

double Likeness(const std::string& file) {
  return cv::PSNR(Must(DecodeImage(file)).pixels, Colours());
}

TEST(Colour, AProfileIsAppliedInEveryFormat) {
  const std::string icc = SavedProfile(WideProfile(1.8));
  const cv::Mat3f wide = ColoursIn(WideProfile(1.8));
  const cv::Mat samples = Quantised(wide, 8);
  ASSERT_LT(cv::PSNR(samples, Colours()), 26);
  EXPECT_GT(Likeness(WithMetadata(".jpg", samples, "", icc)), 36);
  EXPECT_GT(Likeness(WithMetadata(".png", samples, "", icc)), 45);
  EXPECT_GT(Likeness(WithMetadata(".webp", samples, "", icc)), 45);
  EXPECT_GT(Likeness(Avif(samples, {.colour = {icc}})), 40);
  EXPECT_GT(Likeness(Tiff(Quantised(wide, 16), {{}, {{TIFFTAG_ICCPROFILE, icc}}})), 60);
}

TEST(Colour, SrgbAndADamagedProfileChangeNothing) {
  const cv::Mat3b plain = Must(DecodeImage(Encoded(".jpg", Colours()))).pixels;
  for (const std::string& icc :
       {SavedProfile(cmsCreate_sRGBProfile()), SavedProfile(WideProfile(1)).substr(0, 150)}) {
    const Image image = Must(DecodeImage(WithMetadata(".jpg", Colours(), "", icc)));
    EXPECT_EQ(LargestDifference(image.pixels, plain), 0);
  }
}

TEST(Colour, LinearGreyAndInksAreRead) {
  const auto first = [](const std::string& file) { return Must(DecodeImage(file)).pixels(0, 0); };
  const cv::Mat1w half(4, 4, 32768);
  EXPECT_EQ(first(WithChunk(Encoded(".png", half), "gAMA", BigEndian(100'000, 4))),
            cv::Vec3b::all(188));
  EXPECT_EQ(first(WithChunk(Encoded(".png", half), "gAMA", BigEndian(45455, 4))),
            cv::Vec3b::all(128));
  cmsToneCurve* linear = cmsBuildGamma(nullptr, 1);
  const std::string icc = SavedProfile(cmsCreateGrayProfile(cmsD50_xyY(), linear));
  cmsFreeToneCurve(linear);
  EXPECT_EQ(first(Tiff(half, {{}, {{TIFFTAG_ICCPROFILE, icc}}})), cv::Vec3b::all(188));
  const cv::Mat4b cyan(4, 4, cv::Vec4b(0, 0, 255, 51));  // Tiff() swaps the first and the third.
  EXPECT_EQ(first(Tiff(cyan, {{{TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_SEPARATED}}})),
            cv::Vec3b(204, 204, 0));
}

TEST(Colour, HdrGivesTheTonesOfItsSdrOriginal) {
  for (const int transfer : {kTransferPq, kTransferHlg}) {
    const cv::Mat3f signal = HdrSignal(ColoursIn(WideProfile(1)), transfer);
    EXPECT_GT(Likeness(CodedPng(signal, 9, transfer)), 55) << transfer;
    const ColourSpace space{.primaries = 9, .transfer = transfer, .bits = 10};
    EXPECT_GT(Likeness(Avif(Quantised(signal, 10), {.colour = space})), 38) << transfer;
  }
}

TEST(Colour, HighlightsAreCompressedAndNotClipped) {
  cv::Mat3f light(1, 4);
  for (int x = 0; x < 4; ++x) light(x) = cv::Vec3f::all(std::array{0.18f, 1.0f, 2.0f, 4.0f}[x]);
  const cv::Mat3b pixels =
      Must(DecodeImage(CodedPng(HdrSignal(light, kTransferPq), 9, kTransferPq))).pixels;
  EXPECT_EQ(pixels(0)[1], 118);
  EXPECT_LT(pixels(1)[1] + 5, pixels(2)[1]);
  EXPECT_LT(pixels(2)[1] + 5, pixels(3)[1]);
  EXPECT_EQ(pixels(3)[1], 255);
}

TEST(Colour, AnUnknownSpaceIsRefusedByName) {
  const cv::Mat3f grey(4, 4, cv::Vec3f::all(0.5f));
  EXPECT_THAT(Outcome(DecodeImage(CodedPng(grey, 1, 9))), HasSubstr("transfer function, number 9"));
  EXPECT_THAT(Outcome(DecodeImage(CodedPng(grey, 10, 13))), HasSubstr("primaries, number 10"));
}

// Level 200 throughout, but for noise under its transparent left half.
cv::Mat CutOut(int colours, int bits) {
  const cv::Mat1f alpha(64, 64, 1.0f);
  alpha.colRange(0, 32) = 0;
  const cv::Mat1f grey(64, 64, 200 / 255.0f);
  Noise({32, 64}, CV_32F, 1, 0, 1).copyTo(grey.colRange(0, 32));
  std::vector<cv::Mat> channels(colours, grey);
  channels.push_back(alpha);
  cv::Mat merged;
  cv::merge(channels, merged);
  return Quantised(merged, bits);
}

TEST(Transparency, HidesWhatIsUnderItInEveryFormat) {
  cv::Mat3b expected(64, 64, cv::Vec3b::all(200));
  expected.colRange(0, 32) = cv::Vec3b::all(128);
  cv::Mat1b keyed(64, 64, 200);
  keyed.colRange(0, 32) = 7;
  cv::Mat3b keyed_colour;
  cv::cvtColor(keyed, keyed_colour, cv::COLOR_GRAY2BGR);
  const std::string key = BigEndian(7, 2);
  const std::map<std::string, std::string> files = {
      {"PNG", Encoded(".png", CutOut(3, 8))},
      {"deep PNG", Encoded(".png", CutOut(3, 16))},
      {"keyed grey PNG", WithChunk(Encoded(".png", keyed), "tRNS", key)},
      {"keyed colour PNG", WithChunk(Encoded(".png", keyed_colour), "tRNS", key + key + key)},
      {"WebP", Encoded(".webp", CutOut(3, 8))},
      {"GIF",
       Encoded(".gif", CutOut(3, 8), {cv::IMWRITE_GIF_DITHER, 3, cv::IMWRITE_GIF_QUALITY, 8})},
      {"BMP", Encoded(".bmp", CutOut(3, 8))},
      {"TIFF", Tiff(CutOut(3, 8))},
      {"OpenCV's TIFF", Encoded(".tiff", CutOut(3, 8))},
      {"deep TIFF", Tiff(CutOut(3, 16))},
      {"grey TIFF", Tiff(CutOut(1, 8))},
      {"AVIF", Avif(CutOut(3, 8))}};
  for (const auto& [kind, file] : files) {
    const int loss = kind == "AVIF" || kind == "GIF" ? 6 : 0;
    EXPECT_LE(LargestDifference(Must(DecodeImage(file)).pixels, expected), loss) << kind;
  }
  const cv::Mat raw = CutOut(3, 8);
  const Image image =
      Must(ImageOf({{raw.ptr<char>(), 4 * raw.total()}, 64, 64, PixelFormat::kRgba}));
  EXPECT_EQ(LargestDifference(image.pixels, expected), 0);
}

TEST(Transparency, MayBePartialPremultipliedOrOnlyPadding) {
  const auto first = [](const std::string& file) { return Must(DecodeImage(file)).pixels(0, 0); };
  const cv::Mat4b straight(2, 2, cv::Vec4b(0, 100, 250, 51));
  const cv::Mat4b premultiplied(2, 2, cv::Vec4b(0, 20, 50, 51));
  EXPECT_EQ(first(Encoded(".png", straight)), cv::Vec3b(102, 122, 152));
  EXPECT_EQ(first(Tiff(premultiplied, {{{TIFFTAG_EXTRASAMPLES, EXTRASAMPLE_ASSOCALPHA}}})),
            cv::Vec3b(102, 122, 152));
  EXPECT_EQ(first(Tiff(straight, {{{TIFFTAG_EXTRASAMPLES, EXTRASAMPLE_UNSPECIFIED}}})),
            cv::Vec3b(0, 100, 250));
  const std::string padded("\1\2\3\0", 4);
  EXPECT_EQ(Must(ImageOf({padded, 1, 1, PixelFormat::kBgra})).pixels(0), cv::Vec3b(1, 2, 3));
}

}  // namespace
}  // namespace fathom
