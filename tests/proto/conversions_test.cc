#include "proto/conversions.h"

#include "tests/support/support.h"

namespace fathom {
namespace {

template <class Engine, class Api, size_t Size>
void ExpectOneToOne(const EnumTable<Engine, Api, Size>& table) {
  const google::protobuf::EnumDescriptor& values = *google::protobuf::GetEnumDescriptor<Api>();
  SCOPED_TRACE(values.name());
  EXPECT_EQ(values.value_count(), Size + 1);
  EXPECT_FALSE(table.FromProto(static_cast<Api>(0)));
  for (int i = 1; i < values.value_count(); ++i) {
    const auto value = static_cast<Api>(values.value(i)->number());
    EXPECT_EQ(table.ToProto(table.FromProto(value).value_or(Engine())), value);
  }
}

TEST(EnumTables, HaveOneRowForEachValueOfTheApi) {
  ExpectOneToOne(kApiMethods);
  ExpectOneToOne(kApiQualities);
  ExpectOneToOne(kApiVerdicts);
  ExpectOneToOne(kApiLayouts);
  ExpectOneToOne(kApiPixelFormats);
}

}  // namespace
}  // namespace fathom
