#pragma once

#include <string>

#include "exporter/cli/commands.h"
#include "exporter/config/schema.h"

namespace hca {

// What --help prints, without a command and with one. packaging/completion.bash reads both.
std::string program_help();
std::string command_help(const Command& command, const Schema& schema);

// The pieces that the manual page shares with them.
std::string usage_of(const Command& command);  // hca-exporter top [FLAG]...
std::string usage_of(const Setting& setting);  // --log.format=logfmt|json
std::string help_of(const Setting& setting);   // with its default

}  // namespace hca
