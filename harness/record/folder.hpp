#pragma once

// The files of a run folder.

#include "record/run.hpp"

namespace pyro {

Path headerPath(const Path& folder);
Path journalPath(const Path& folder);
Path framePath(const Path& folder, const Case& subject, int step);
Path exrPath(const Path& folder, const Case& subject, int step);
Path volumePath(const Path& folder, const Case& subject, int step);
Path moviePath(const Path& folder, const Case& subject);
Path sideBySidePath(const Path& folder, Grid grid);
Path pairPath(const Path& folder, const std::string& name);
// A frame that cases are judged against, named by a hash of its pixels.
Path referencePath(const Path& folder, const std::string& name);
// It is named by a hash of its contents, so that cases with one result share it.
Path fingerprintPath(const Path& folder, const OutputRecord& output);
Path fieldsPath(const Path& folder, const Case& subject, int step);
// For a case that has no steps.
Path outputsPath(const Path& folder, const Case& subject);
// The arrays behind the case's errors.
Path solvePath(const Path& folder, const Case& subject);

// The copies of the user's shaders.
Path sourcesPath(const Path& folder);

// It is true of a suite too.
bool holdsRun(const Path& folder);

// A run without measurements.
Run startRun(const Path& folder, RunHeader header);
Run loadRunWithoutJournal(const Path& folder, const FindWorkload& find);
// The run as far as it got.
Run loadRun(const Path& folder, const FindWorkload& find);
Run loadFinishedRun(const Path& folder, const FindWorkload& find);

void writeHeader(const Run& run);

// What is wrong with the file of a frame, with its path. Nothing if it is the picture that was
// recorded.
std::optional<std::string> frameFault(const Path& folder, const Case& subject,
                                      const Totals& totals);
// The first such fault among the frames of a case.
std::optional<std::string> frameFault(const Path& folder, const CaseRecord& record);

// The same for the fingerprint of an output.
std::optional<std::string> fingerprintFault(const Path& folder, const OutputRecord& output);
// The first fault among the frames and fingerprints of a case.
std::optional<std::string> fileFault(const Path& folder, const CaseRecord& record);

// Copies the frames and fingerprints of a case.
void copyWhatIsCompared(const Path& from, const Path& to, const CaseRecord& record);
// Copies those and all its other files.
void copyCaseFiles(const Path& from, const Path& to, const CaseRecord& record);

void copySources(const Path& from, const Path& to);

// A new random id.
std::string newRunId();

}  // namespace pyro
