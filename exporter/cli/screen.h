#pragma once

#include <termios.h>

#include <optional>
#include <string>
#include <vector>

#include "base/duration.h"
#include "base/fd.h"

namespace hca {

struct TerminalSize {
  size_t columns;
  size_t rows;
};

// Of the terminal on standard output; else $COLUMNS, or 80 by 24.
TerminalSize terminal_size();

// Whether standard output is a terminal that can move its cursor and show colours.
bool has_terminal();

// Takes over the terminal, and puts it back when destroyed and during Ctrl-Z. Every signal must
// have been blocked in every thread.
class Screen {
 public:
  enum class Event { kTimeIsUp, kRedraw, kQuit };

  Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen() { leave(); }

  static void draw(const std::vector<std::string>& lines);

  // A signal other than Ctrl-C ends the process as it usually does, with the terminal put back.
  Event wait_until(Clock::time_point deadline);

 private:
  void enter();
  void leave();
  std::optional<Event> take_signal();

  Fd signals_;
  std::optional<termios> found_;  // empty if standard input is no terminal
};

}  // namespace hca
