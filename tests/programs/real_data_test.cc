// Accuracy through the real programs, on the data sets under $FATHOM_DATA (docs/benchmarks.md).
#include <cstdlib>

#include "tests/support/process.h"

namespace fathom {
namespace {

using nlohmann::json;

class RealData : public testing::Test {
 protected:
  void SetUp() override {
    const char* folder = std::getenv("FATHOM_DATA");  // NOLINT(concurrency-mt-unsafe)
    if (folder == nullptr) GTEST_SKIP() << "FATHOM_DATA is not set";
    data = folder;
  }

  fs::path Train(const std::string& name, const std::vector<std::string>& sets) const {
    std::vector<std::string> command = {"fathom-train", "--out", temp / name};
    for (const std::string& set : sets) command.push_back(data / set / "train");
    MustExecute(command);
    return temp / name;
  }

  json Eval(const ServerProcess& server, const std::string& set, const std::string& method) const {
    std::vector<std::string> command = {"fathom",   "eval",           data / set / "val",
                                        "--server", server.address(), "--method",
                                        method,     "--json"};
    if (set == "nyu") command.emplace_back("--eigen-crop");
    return MustExecute(command).JsonLines().at(0);
  }

  const TempDir temp;
  fs::path data;
};

TEST_F(RealData, EachSetAloneAndAllTogether) {
  const ServerProcess together(Train("all", {"nyu", "tum", "kitti"}));
  struct Goal {
    std::string set;
    double abs_rel;
    double corr;
  };
  for (const Goal& goal : {Goal{"nyu", 0.29, 0.705}, {"tum", 0.03, 0.97}, {"kitti", 0.16, 0.897}}) {
    SCOPED_TRACE(goal.set);
    const ServerProcess alone(Train(goal.set, {goal.set}));
    const json transfer = Eval(alone, goal.set, "transfer");
    EXPECT_LE(transfer["abs_rel"], goal.abs_rel);
    EXPECT_GE(transfer["corr"], goal.corr);
    EXPECT_LE(Eval(together, goal.set, "transfer")["abs_rel"],
              1.05 * transfer["abs_rel"].get<double>());
  }
}

}  // namespace
}  // namespace fathom
