/* How a trial's process tells the driver when it measures, so that the driver can profile it or
 * count its events. If the request has `handshake`, standard input is a SOCK_SEQPACKET socket. The
 * process sends each message below as one packet, and then waits for a reply of one byte. If the
 * driver shuts the socket down instead, the process exits with a failure.
 * workloads/jvm/trial/Handshake.java is the twins' side. */
#ifndef GCLAB_COMMON_HANDSHAKE_H
#define GCLAB_COMMON_HANDSHAKE_H

/* Once, after the warm-up, because perf misses the threads' names and the mappings that appear
 * while it is not sampling. A space and the process's ID follow. A twin adds another space, and the
 * regular expression that matches the start of the name of a collector's thread. */
#define HANDSHAKE_ATTACH "attach"

/* Before and after each measured interval. */
#define HANDSHAKE_START "start"
#define HANDSHAKE_STOP "stop"

#endif
