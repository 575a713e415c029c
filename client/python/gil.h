// Lets other Python threads run while the service works.
#pragma once

#include <functional>

namespace fathom {

// Runs `work`, which must not throw, with the GIL released.
void RunWithoutGil(const std::function<void()>& work);

// Runs Python's signal handlers from within such work, and returns true if one has raised an
// exception, as Ctrl-C does. The exception stays set.
bool SignalRaised();

}  // namespace fathom
