#include <sstream>

#include "engine/base/checksums.h"
#include "engine/io/tensors/reader.h"
#include "engine/io/tensors/writer.h"
#include "engine/simd/matrix.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

struct Record {
  std::array<int16_t, 3> triple{};
  float number = 7;

  bool operator==(const Record&) const = default;
};

std::string Written(const std::function<void(TensorWriter&)>& visit) {
  TensorWriter writer;
  visit(writer);
  std::ostringstream file;
  const uint32_t checksum = writer.Write(file);
  EXPECT_EQ(checksum, Crc32c(file.str()));
  return file.str();
}

absl::StatusOr<uint32_t> Read(const std::string& bytes,
                              const std::function<void(TensorReader&)>& visit) {
  ByteSource file(bytes);
  ASSIGN_OR_RETURN(TensorTable table, ReadSafetensorsTable(file));
  TensorReader reader(file, std::move(table));
  visit(reader);
  return reader.Finish();
}

TEST(Tensors, ComeBackWhateverTheirSizes) {
  cv::RNG random(1);
  for (int trial = 0; trial < 20; ++trial) {
    // The larger ones span several of the reader's pieces.
    std::vector<Record> records(random(trial % 2 == 0 ? 3 : 90'000));
    for (Record& record : records)
      record = {{static_cast<int16_t>(random(9999)), -1, 2}, random.uniform(0.0f, 1.0f)};
    const Matrix matrix = Matrix::Random(1 + random(400), 1 + random(400));
    const auto visit = [](auto& some_records, auto& some_matrix, auto& tensors) {
      tensors.VisitField("triples", some_records, &Record::triple);
      tensors.Visit("matrix", some_matrix);
      tensors.VisitField("numbers", some_records, &Record::number);
    };
    const std::string file = Written([&](TensorWriter& out) { visit(records, matrix, out); });
    std::vector<Record> read_records;
    Matrix read_matrix;
    EXPECT_EQ(Must(Read(file, [&](TensorReader& in) { visit(read_records, read_matrix, in); })),
              Crc32c(file));
    EXPECT_TRUE(read_records == records);
    EXPECT_TRUE(read_matrix == matrix);
  }
}

TEST(Tensors, WhatIsMissingKeepsItsDefaultAndWhatIsUnknownIsPassedOver) {
  const std::vector<Record> records = {{{1, 2, 3}, 4}};
  const float unknown = 5;
  const std::string file = Written([&](TensorWriter& out) {
    out.Visit("unknown", unknown);
    out.VisitField("triples", records, &Record::triple);
  });
  EXPECT_THAT(file, HasSubstr(R"("dtype":"I16","shape":[1,3])"));
  std::vector<Record> read;
  float missing = 6;
  Must(Read(file, [&](TensorReader& in) {
    in.VisitField("numbers", read, &Record::number);
    in.VisitField("triples", read, &Record::triple);
    in.Visit("missing", missing);
  }));
  EXPECT_THAT(read, ElementsAre(Record{{1, 2, 3}, 7}));
  EXPECT_EQ(missing, 6);
}

TEST(Tensors, AnotherTypeOrSizeIsRefusedByName) {
  const std::vector<float> pair = {1, 2};
  const std::string file = Written([&](TensorWriter& out) { out.Visit("pair", pair); });
  std::vector<int32_t> integers;
  float one = 0;
  EXPECT_THAT(Outcome(Read(file, [&](TensorReader& in) { in.Visit("pair", integers); })),
              HasSubstr("DATA_LOSS: pair has another type or shape"));
  EXPECT_THAT(Outcome(Read(file, [&](TensorReader& in) { in.Visit("pair", one); })),
              HasSubstr("DATA_LOSS: pair has another type or shape"));
}

}  // namespace
}  // namespace fathom
