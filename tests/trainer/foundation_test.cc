// How a training goes on from a decoder that it is given, as a user's does from the starter's.
#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/model/store.h"
#include "engine/pipeline.h"
#include "engine/rooms/room_set.h"
#include "engine/stages/backbone/convert.h"
#include "tests/support/random_backbone.h"
#include "tests/support/support.h"
#include "trainer/optimise/train_decoder.h"
#include "trainer/train.h"

namespace fathom {
namespace {

class GoingOn : public testing::Test {
 protected:
  GoingOn() {
    Must(WriteRoomSet({.rooms = 12, .views_per_room = 1, .size = {320, 240}}, temp.path()));
    options.ingest.datasets = {temp.path()};
    // This decoder puts everything at about a metre, which the rooms clearly improve on.
    options.foundation = {
        std::make_shared<Backbone>(Must(ConvertDinov2(AsSafetensors(RandomDinov2())))),
        RandomDecoder(MatteDecoder(kTaps * 192), 1)};
  }

  cv::Mat3b Photo(int room) const { return cv::imread(ListFiles(temp / "rgb").files.at(room)); }

  // Returns how far the model's depth of `image` lies from that of the foundation's decoder.
  double Moved(const Model& model, const cv::Mat3b& image) const {
    const Pretrained& pretrained = model.parameters->pretrained;
    const Tokens tokens =
        pretrained.backbone->Run(image, pretrained.GridFor(image.size(), Quality::kLow));
    return LargestDifference(pretrained.Run(image, image.size(), Quality::kLow).log_depth,
                             DecodeMatte(tokens, options.foundation.decoder, image).log_depth);
  }

  const TempDir temp;
  TrainOptions options;
};

TEST_F(GoingOn, NewPairsMoveTheDecoderOnlyForImagesLikeThemAndCalibrateEachQuality) {
  const Model model = Must(Train(options));
  EXPECT_GT(Moved(model, Photo(0)), 0.5);
  cv::Mat3b stranger = cv::Mat3b::zeros(240, 320);
  stranger.colRange(0, 200) = cv::Vec3b(255, 0, 255);
  EXPECT_EQ(Moved(model, stranger), 0);

  int coarser = 0;
  for (const Quality quality : kQualities) {
    const TracedEstimate estimate =
        EstimateFrame(*model.parameters, MakeFrame({Photo(0), {{320, 240}}}), {.quality = quality});
    EXPECT_GT(estimate.trace.unregistered.cols, coarser);
    coarser = estimate.trace.unregistered.cols;
    EXPECT_GT(model.parameters->CalibrationOf(Method::kAccurate, quality).uncertainty.factors[0],
              0);
  }
}

TEST_F(GoingOn, PairsThatTheAdaptersSawNeitherMoveNorCalibrateIt) {
  options.foundation.seen.resize(10, 48);
  for (int room = 0; room < 10; ++room) {
    const std::string jpeg = Encoded(".jpg", Photo(room), {cv::IMWRITE_JPEG_QUALITY, 40});
    cv::Mat1b small;
    cv::resize(cv::imdecode(std::vector(jpeg.begin(), jpeg.end()), cv::IMREAD_GRAYSCALE), small,
               {8, 6}, 0, 0, cv::INTER_AREA);
    options.foundation.seen.row(room) = Flat(cv::Mat1f(small)).transpose();
  }
  // The decoder is kept, but it is moved from the starter's lens to one that is twice as long.
  const auto starter =
      std::make_shared<ModelParameters>(*Must(LoadVersion(Rooms("models"), 1)).parameters);
  starter->CalibrationOf(Method::kAccurate).zoom_response = 1;
  starter->pretrained.decoder = options.foundation.decoder;
  starter->embedding[kBackboneDescriptor] = {RowVector::Zero(192), Matrix::Zero(192, kComponents)};
  starter->pretrained.retrieval = {kEqualWeights, 8};
  options.foundation.starter = starter;
  options.ingest.camera.fov_degrees = 34.07;  // The starter's is 63.
  const Model model = Must(Train(options));
  EXPECT_NEAR(Moved(model, Photo(11)), std::log(2), 0.005);
  EXPECT_EQ(model.parameters->CalibrationOf(Method::kAccurate).uncertainty.factors[0], 0);
  const auto scores =
      nlohmann::json::parse(model.manifest)["data"][0]["cross_validation"]["scene_left_out"];
  EXPECT_EQ(scores["accurate"]["images"], 2);
  EXPECT_EQ(scores["starter"]["images"], 2);
  EXPECT_EQ(scores["fast"]["images"], 12);
}

}  // namespace
}  // namespace fathom
