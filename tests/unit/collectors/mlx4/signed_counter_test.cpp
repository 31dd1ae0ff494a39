#include <gtest/gtest.h>

#include "collectors/kernel/lines.h"

namespace hca {
namespace {

TEST(DiagCounter, NegativeValuesAreThoseFrom2To31) {
  EXPECT_EQ(parse_signed_counter("0\n"), 0U);
  EXPECT_EQ(parse_signed_counter("2147483647\n"), 2147483647U);
  EXPECT_EQ(parse_signed_counter("-2147483648\n"), 2147483648U);
  EXPECT_EQ(parse_signed_counter("-1\n"), 4294967295U);
  EXPECT_EQ(parse_signed_counter("4294967295\n"), 4294967295U);
}

TEST(DiagCounter, WhatCannotBe32BitsIsRefused) {
  for (const char* text : {"-2147483649", "4294967296", "", "This file is write only\n"}) {
    EXPECT_FALSE(parse_signed_counter(text)) << text;
  }
}

}  // namespace
}  // namespace hca
