#pragma once

#include <map>
#include <string>

#include "exporter/config/schema.h"

namespace hca {

// A recording keeps the settings that decide what is read and how it is judged. It never keeps or
// sets those of the listeners, the admin API or the log.
using RecordedSettings = std::map<std::string, std::string>;

// Whether it is one of those.
bool describes_the_host(const Setting& setting);

RecordedSettings settings_to_record(const Settings& settings, const Schema& schema);

// Makes `settings` fit for replaying. The user's own win, but for the paths, which are the keys of
// the recording's answers. The admin API and the fault journal are put out of reach.
Result<void> adopt_recorded_settings(const RecordedSettings& recorded, const Schema& schema,
                                     Settings& settings);

// The directory of the fault journal, on the recorded host if this is a replay.
std::string journal_to_read(const Settings& settings);

// Notes that directory, for a recording in which it was read.
void record_journal(const Settings& settings, RecordedSettings& recorded);

}  // namespace hca
