#include <cstdio>

#include "exporter/cli/version.h"

int main() { std::printf("hca-exporter %s\n", hca::version().data()); }
