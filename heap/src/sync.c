/* Spinning, and signals on futexes. */
#include <gclab/collector.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_BUSY_SPINS = 64, SPIN_NS = 40000 };

void gc_spin_once(unsigned *spin_count)
{
    if (++*spin_count > MAX_BUSY_SPINS) {
        sched_yield();
        return;
    }
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("yield");
#endif
}

void gc_signal_add(struct gc_signal *signal, int amount)
{
    uint32_t old_value = atomic_fetch_add(&signal->value, (uint32_t)amount);
    GC_ASSERT(amount >= 0 || old_value >= (uint32_t)-amount); /* a count cannot underflow */
    (void)old_value;
    if (signal->sleeper_count)
        syscall(SYS_futex, &signal->value, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

uint32_t gc_signal_await_change(struct gc_signal *signal, uint32_t old_value)
{
    uint64_t spin_deadline_ns = gc_now_ns() + SPIN_NS;
    uint32_t value = 0;
    for (unsigned spin_count = 0; (value = signal->value) == old_value;) {
        if (gc_now_ns() < spin_deadline_ns) {
            gc_spin_once(&spin_count);
            continue;
        }
        signal->sleeper_count++;
        syscall(SYS_futex, &signal->value, FUTEX_WAIT_PRIVATE, old_value, NULL, NULL, 0);
        signal->sleeper_count--;
    }
    return value;
}

void gc_signal_await_zero(struct gc_signal *signal)
{
    for (uint32_t value = signal->value; value != 0;)
        value = gc_signal_await_change(signal, value);
}

unsigned gc_get_cpu_count(void)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        return (unsigned)CPU_COUNT(&cpus);
    return (unsigned)sysconf(_SC_NPROCESSORS_ONLN);
}

unsigned gc_get_usable_cpu_count(void)
{
    uint64_t cpu_limit = gc_container_read_cpu_limit("");
    uint64_t cpu_count = gc_get_cpu_count();
    return (unsigned)GC_MIN(cpu_count, cpu_limit);
}
