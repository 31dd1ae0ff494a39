#pragma once

#include <string>

#include "exporter/remote/story.h"

// What `events HOST...` prints.
namespace hca::remote {

std::string story_text(const Story& story);
std::string story_json(const Story& story);

}  // namespace hca::remote
