#pragma once

#include "Model/Settings.h"
#include "Support/FileSystem.h"

namespace cuarch {

/// The folder that holds a file's project: its repository, else its configuration's folder, else
/// the working folder, else the file's own.
std::string checkoutRootOf(const std::string &file, const Settings &settings,
                           const std::string &workingFolder, FileSystem &files);

/// The files under a root by their names, vendored ones too. Build trees and environments are left
/// out, since they differ from machine to machine.
class Checkout {
public:
  Checkout(const std::string &root, FileSystem &files);

  /// The folders in which `#include <name>` would find a file.
  std::vector<std::string> foldersHolding(const std::string &name) const;

private:
  std::unordered_map<std::string, std::vector<std::string>> foldersByFileName_;
};

} // namespace cuarch
