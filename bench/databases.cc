// Measures how loading time, request time and search recall vary with the size of the database.

#include <iostream>

#include <absl/strings/str_format.h>
#include <CLI/CLI.hpp>

#include "bench/timings.h"
#include "common/run.h"
#include "engine/model/store.h"
#include "engine/pipeline.h"

namespace fathom {
namespace {

// Prints the fraction of the exhaustive search's top k that the approximate search also finds.
void PrintRecall(const ModelParameters& model, const std::vector<std::string>& photos) {
  double recall = 0;
  double comparisons = 0;
  for (const std::string& photo : photos) {
    const Signature query = Embed(model.embedding, Describe(DecodeFrame(photo).value().grey));
    const SearchResult usual = Search(model.index, query);
    const std::vector<Candidate> all = Search(model.index, query, {.exhaustive = true}).candidates;
    const TransferParameters parameters = QueryParameters(model.index, all);
    const std::vector<Neighbour> found = ChooseNeighbours(parameters, usual.candidates);
    for (const Neighbour& best : ChooseNeighbours(parameters, all))
      recall += 1.0 * std::ranges::count(found, best.entry, &Neighbour::entry) / found.size();
    comparisons += usual.comparisons;
  }
  std::cout << absl::StrFormat("%d pairs: %.1f%% of the exhaustive top k, in %.0f comparisons\n",
                               model.cameras.size(), 100 * recall / photos.size(),
                               comparisons / photos.size());
}

void Measure(const std::vector<fs::path>& stores, const fs::path& folder) {
  const std::vector<std::string> photos = ReencodedJpegs(folder);
  Timings timings(folder);
  std::vector<Model> models(stores.size());
  const auto column = [](const Model& model) {
    return absl::StrCat(model.parameters->cameras.size(), " pairs");
  };
  for (size_t i = 0; i < stores.size(); ++i) {
    const double seconds = SecondsOf([&] { models[i] = LoadVersion(stores[i], 1).value(); });
    timings.Add("loading", column(models[i]), seconds);
  }
  for (const std::string& photo : photos) {
    timings.TimeDecodes(1);
    for (const Model& model : models) {
      for (const Method method : MethodsOf(model)) {
        timings.Time(std::string(Name(method)), column(model),
                     [&] { std::ignore = EstimateDepth(model, photo, {method}).value(); });
      }
    }
  }
  timings.Print();
  for (const Model& model : models) PrintRecall(*model.parameters, photos);
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) {
  std::vector<std::filesystem::path> stores;
  std::filesystem::path photos;
  CLI::App app("Compares databases of different sizes.", "fathom-databases");
  app.add_option("MODELS", stores, "Stores whose version 1 is used")->required();
  app.add_option("--photos", photos, "The queries, which also define one decode")->required();
  return fathom::RunProgram(app, argc, argv, [&] {
    fathom::Measure(stores, photos);
    return absl::OkStatus();
  });
}
