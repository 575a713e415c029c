// Chooses, from a search's candidates, the neighbours whose depth is transferred.
#pragma once

#include <span>
#include <vector>

#include "engine/stages/retrieve/search.h"

namespace fathom {

struct Neighbour {
  int entry;
  float similarity;
  float weight = 0;  // The neighbour's weight in fusion.
};

// Returns the similarity-weighted mean of the closest candidates' parameters (Herrera's equation
// 7).
TransferParameters QueryParameters(const Index& index, std::span<const Candidate> candidates);

// Returns the best `count` candidates by weighted correlation minus hubness, best first. Their
// fusion weights are left at 0.
std::vector<Neighbour> Rank(std::span<const Candidate> candidates, const DescriptorWeights& weights,
                            int count);

// Returns the first `k` of `ranked`, with weights that sum to 1. A weight is the squared similarity
// margin over the first image left out, so depth changes smoothly as images enter and leave the top
// k.
std::vector<Neighbour> TopK(std::span<const Neighbour> ranked, int k);

std::vector<Neighbour> ChooseNeighbours(const TransferParameters& parameters,
                                        std::span<const Candidate> candidates);

// Chooses neighbours with the parameters that QueryParameters() returns.
std::vector<Neighbour> ChooseNeighbours(const Index& index, std::span<const Candidate> candidates);

// Returns the pairs that registration should try, best first.
std::vector<int> RegistrationCandidates(std::span<const Candidate> candidates);

// Returns how far the closest pair's similarity exceeds that of other scenes, as a fraction of the
// way to a perfect match, or 1 if there are no other scenes. This score gates registration.
float RevisitEvidence(const Index& index, std::span<const Candidate> candidates);

// Returns those of the RegistrationCandidates() that are worth trying. Registration takes longer
// than all the rest of `fast`, so there are none unless the image is a likely revisit.
std::vector<int> LikelyRevisits(const Index& index, std::span<const Candidate> candidates);

}  // namespace fathom
