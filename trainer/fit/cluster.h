// Making an index searchable.
#pragma once

#include <span>

#include "common/progress.h"
#include "engine/stages/retrieve/index.h"

namespace fathom {

// The square root of the entries, which makes the centroids and one cluster equally cheap to read.
int ClusterCount(int entries);

// The mean of some entries.
Signature MeanSignature(const Index& index, std::span<const int32_t> entries);

// k-means under the index's weighted correlation. Sets the centroids, members and sketches.
void Cluster(Index& index, int clusters, const Workers& workers);

// Brings the centroids and sketches up to date with one descriptor, and leaves the clusters alone.
void TakeUpDescriptor(Index& index, int descriptor);

// Gives each entry of a clustered index its handicap.
void SetHubness(Index& index, const Workers& workers);

}  // namespace fathom
