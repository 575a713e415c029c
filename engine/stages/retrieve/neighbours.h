// From the candidates of a search to the images whose depth is transferred.
#pragma once

#include <span>
#include <vector>

#include "engine/stages/retrieve/search.h"

namespace fathom {

struct Neighbour {
  int entry;
  float similarity;
  float weight = 0;  // Its share in fusion.
};

// Herrera's equation 7: the similarity-weighted mean of the closest candidates' own parameters.
TransferParameters QueryParameters(const Index& index, std::span<const Candidate> candidates);

// The best `count` by weighted correlation less handicap, best first, without weights.
std::vector<Neighbour> Rank(std::span<const Candidate> candidates, const DescriptorWeights& weights,
                            int count);

// The first `k` of `ranked`, with weights that sum to 1. A weight is the square of the lead over
// the first image left out, so depth changes smoothly as images enter and leave the top k.
std::vector<Neighbour> TopK(std::span<const Neighbour> ranked, int k);

std::vector<Neighbour> ChooseNeighbours(const TransferParameters& parameters,
                                        std::span<const Candidate> candidates);

// Under QueryParameters().
std::vector<Neighbour> ChooseNeighbours(const Index& index, std::span<const Candidate> candidates);

// The pairs that registration should try, best first.
std::vector<int> RegistrationCandidates(std::span<const Candidate> candidates);

// How far the closest pair stands out above the images of other scenes, as a share of the way to
// a perfect match; 1 if there are none. It gates registration.
float RevisitEvidence(const Index& index, std::span<const Candidate> candidates);

// Returns those of the RegistrationCandidates() that are worth trying. Registration takes longer
// than all the rest of `fast`, so there are none unless the image is a likely revisit.
std::vector<int> LikelyRevisits(const Index& index, std::span<const Candidate> candidates);

}  // namespace fathom
