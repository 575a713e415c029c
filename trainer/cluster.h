// Making an index searchable.
#pragma once

#include <span>

#include "engine/retrieve/index.h"
#include "program/progress.h"

namespace fathom {

// The square root of the entries, which makes the centroids and one cluster equally cheap to read.
int ClusterCount(int entries);

// Of the searches that are made for every entry. Their queries are in the index, among their like,
// and so need fewer comparisons than a photograph from outside.
int TrainingBudget(const Index& index);

// The mean of some entries.
Signature MeanSignature(const Index& index, std::span<const int32_t> entries);

// k-means under the index's weighted correlation. Sets the centroids and the members.
void Cluster(Index& index, int clusters, const Workers& workers);

// Sets one descriptor of each centroid to its members' mean, and leaves the clusters as they are.
void CentreDescriptor(Index& index, int descriptor);

// Gives each entry of a clustered index its links and its handicap.
void Link(Index& index, const Workers& workers);

}  // namespace fathom
