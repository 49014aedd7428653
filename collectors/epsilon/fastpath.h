/* Epsilon's inline paths: the bump allocation that every collector has, and no barrier. */
#ifndef GCLAB_EPSILON_FASTPATH_H
#define GCLAB_EPSILON_FASTPATH_H

#define GC_CAPABILITIES 0

#endif
