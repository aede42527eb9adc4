#pragma once

#include "Model/SourceVerdict.h"
#include "Report/Json.h"

namespace cuarch {

/// How many sources are clear, failing and open, then the few causes that leave most of them open,
/// each with its remedy. No sentence where there is no source.
std::vector<std::string> sourceSummary(const std::vector<JudgedSource> &sources);
std::string renderSourceSummary(const std::vector<JudgedSource> &sources, const Terminal &terminal);

/// The field "sources".
void writeSources(JsonStream &json, const std::vector<JudgedSource> &sources,
                  const Terminal &terminal);

} // namespace cuarch
