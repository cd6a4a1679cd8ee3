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
// A frame that cases are judged against, named by a hash of its pixels.
Path referencePath(const Path& folder, const std::string& name);
Path fieldsPath(const Path& folder, const Case& subject, int step);
// For a case that has no steps.
Path outputsPath(const Path& folder, const Case& subject);
// The arrays behind the case's errors.
Path solvePath(const Path& folder, const Case& subject);

// The copies of the user's shaders.
Path sourcesPath(const Path& folder);

bool holdsRun(const Path& folder);
// Fails, with the `cure`, if the folder holds a run, and also if it has a file that a run would
// write.
void refuseToOverwriteRun(const Path& folder, std::string_view cure = "give --force to replace it");

// A run without measurements.
Run startRun(const Path& folder, RunHeader header);
// The run as far as it got.
Run loadRun(const Path& folder, const FindWorkload& find);
Run loadFinishedRun(const Path& folder, const FindWorkload& find);

void writeHeader(const Run& run);

// The bytes of a frame's PNG.
std::string readFrame(const Run& run, const CaseRecord& record, const Totals& totals);

// What is wrong with the file of a frame, with its path. Nothing if it is the picture that was
// recorded.
std::optional<std::string> frameFault(const Path& folder, const Case& subject,
                                      const Totals& totals);
// The first such fault among the frames of a case.
std::optional<std::string> frameFault(const Path& folder, const CaseRecord& record);

// Removes a run's own files, and the folders that this leaves empty.
// `arrays` are the names that its .npy files may have.
void removeRun(const Path& folder, const std::vector<std::string>& arrays);

// The frames and the outputs of a run without grids, whose names only the run itself can tell.
void removeOutputs(const Run& run);

// Whether the reports of a run were all written.
bool hasReports(const Path& folder);
// Removes what hasReports() looks for.
void markUnreported(const Path& folder);

// Copies the frames and fields of a case.
void copyCaseFiles(const Path& from, const Path& to, const CaseRecord& record);

void copySources(const Path& from, const Path& to);

// A new random id.
std::string newRunId();

}  // namespace pyro
