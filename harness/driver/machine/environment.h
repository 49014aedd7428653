/* Removes the environment variables that would change a measurement without appearing in its
 * record. Main thread only, before any other thread or child process is started. */
#ifndef GCLAB_MACHINE_ENVIRONMENT_H
#define GCLAB_MACHINE_ENVIRONMENT_H

/* Changes the driver's own environment, so that every child inherits the result: a runner, a JVM,
 * and an older gclab that `compare` runs. Call it before machine_open(). */
void environment_remove_overrides(void);

#endif
