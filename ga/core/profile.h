/* Moved. */
#include "ga/observe/profile.h"
