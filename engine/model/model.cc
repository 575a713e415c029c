#include "engine/model/model.h"

#include "engine/model/parameters.h"

namespace fathom {

std::vector<Method> MethodsOf(const ModelParameters& model) {
  std::vector<Method> methods;
  for (const Plan& plan : kPlans) {
    if ((!plan.needs_stack() || !model.stack.empty()) &&
        (!plan.backbone || model.pretrained.backbone))
      methods.push_back(plan.method);
  }
  return methods;
}

std::vector<Method> MethodsOf(const Model& model) { return MethodsOf(*model.parameters); }

std::vector<cv::Mat1f> MeanDepthsOf(const Model& model) {
  std::vector<cv::Mat1f> depths;
  for (const auto& mean : model.parameters->mean_depths.rowwise())
    depths.push_back(AsPlane(mean.transpose(), kCoarseGrid));
  return depths;
}

}  // namespace fathom
