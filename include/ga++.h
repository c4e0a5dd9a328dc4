/* The C++ classes of Global Arrays. Each method forwards to the C call of a like name, which ga.h
 * describes. All are inline, so libga++ is another name for libga. They need C++11. */
#ifndef GARRAY_GAPP_H
#define GARRAY_GAPP_H

#include "GAServices.h"
#include "GlobalArray.h"
#include "PGroup.h"
#include "ga.h"
#include "init_term.h"
#include "macdecls.h"
#include "services.h"

#endif
