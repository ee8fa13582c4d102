package analysis

// standardRules is the one table of the C library. The forms that end in _chk are those of _FORTIFY_SOURCE.
const standardRules = `
# Memory and strings
memcpy, mempcpy, __memcpy_chk, __mempcpy_chk: writes=1 reads=2 size=3 disjoint copies=2 to=1 returns=1
memmove, __memmove_chk: writes=1 reads=2 size=3 copies=2 to=1 returns=1
bcopy: reads=1 writes=2 size=3 copies=1 to=2
memset, __memset_chk: writes=1 size=3 to=1 returns=1
bzero, explicit_bzero: writes=1 size=2 to=1
memcmp, bcmp: reads=1,2 size=3
memchr, memrchr: scans=1 size=3 returns=1
strcpy, stpcpy, __strcpy_chk, __stpcpy_chk: writes=1 scans=2 disjoint copies=2 to=1 returns=1
strcat, __strcat_chk, strncat, __strncat_chk: writes=1 scans=2 disjoint copies=1,2 to=1 returns=1
strncpy, stpncpy, __strncpy_chk, __stpncpy_chk: writes=1 scans=2 size=3 disjoint copies=2 to=1 returns=1
strlcpy: writes=1 scans=2 copies=2 to=1
strlcat: writes=1 scans=2 copies=1,2 to=1
strlen, atoi, atol, atoll, atof, puts, perror: scans=1
strnlen: scans=1 size=2
strcmp, strcasecmp, strcoll, strspn, strcspn: scans=1,2
strncmp, strncasecmp: scans=1,2 size=3
strchr, strrchr, strchrnul, index, rindex, basename, __xpg_basename, dirname: scans=1 returns=1
strstr, strcasestr, strpbrk: scans=1,2 returns=1
strtok: scans=1,2 returns=1
strtok_r: scans=1,2 writes=3 copies=1,*3 to=result,*3
strsep: scans=*1,2 copies=*1 to=result
strtol, strtoul, strtoll, strtoull, strtod, strtof: scans=1 writes=2 copies=1 to=*2
toupper, tolower: copies=1 to=result
getopt, getopt_long, getopt_long_only, __posix_getopt: scans=2,3
realpath: scans=1 writes=2 copies=1 to=2,result

# Allocation
malloc, calloc, aligned_alloc, memalign, valloc, alloca, alloca_with_align, operator new, operator new []: allocates
posix_memalign: allocates=*1 if=zero
strdup, strndup: scans=1 allocates copies=1 to=result
realloc, reallocarray: frees=1 allocates copies=1 to=result if=nonzero
free, operator delete, operator delete []: frees=1
fopen, fdopen, opendir, tmpfile: allocates
fopen: scans=1,2
opendir: scans=1
fclose, pclose, closedir: frees=1

# Formats
printf, vprintf, warn, warnx, vwarn, vwarnx: format=1 scans=1
fprintf, vfprintf, __fprintf_chk, __vfprintf_chk: reads=1
fprintf, vfprintf, dprintf, vdprintf, syslog, vsyslog, err, errx, verr, verrx, __printf_chk, __vprintf_chk: format=2 scans=2
error, __fprintf_chk, __vfprintf_chk, __dprintf_chk, __syslog_chk: format=3 scans=3
sprintf, vsprintf: writes=1 format=2 scans=2 copies=2 to=1
snprintf, vsnprintf: writes=1 size=2 format=3 scans=3 copies=3 to=1
asprintf, vasprintf: allocates=*1 format=2 scans=2 copies=2 to=*1
__asprintf_chk, __vasprintf_chk: allocates=*1 format=3 scans=3 copies=3 to=*1
__sprintf_chk, __vsprintf_chk: writes=1 format=4 scans=4 copies=4 to=1
__snprintf_chk, __vsnprintf_chk: writes=1 size=2 format=5 scans=5 copies=5 to=1
sscanf: scans=1,2 writes=3+ copies=1 to=3+

# Input and output
read, pread, pread64, recv, recvfrom, __read_chk, __pread_chk, __recv_chk, __recvfrom_chk: writes=2 size=3 source=2
fread, fread_unlocked: writes=1 size=2,3 source=1 scans=4
__fread_chk: writes=1 size=3,4 source=1 scans=5
fgets, fgets_unlocked: writes=1 size=2 source=1 returns=1 scans=3
__fgets_chk: writes=1 size=3 source=1 returns=1 scans=4
gets: writes=1 source=1 returns=1
getline, getdelim: writes=1,2 source=*1
scanf: scans=1 writes=2+ source=2+
fscanf: scans=1,2 writes=3+ source=3+
getchar, getchar_unlocked: source
getc, fgetc, getc_unlocked, getenv, secure_getenv, readline: scans=1 source
write, pwrite, pwrite64, send, sendto: reads=2 size=3
fwrite: reads=1 size=2,3 scans=4
fputs: scans=1,2

# Commands
system: scans=1 sink=1
popen: scans=1,2 sink=1 allocates
execl, execlp, execle: scans=1+ sink=1
execv, execvp, execve, execvpe: scans=1,2 sink=1
posix_spawn, posix_spawnp: writes=1 scans=2,5 sink=2
wordexp: scans=1 writes=2 sink=1

# Locks
pthread_mutex_lock, pthread_spin_lock, pthread_rwlock_rdlock, pthread_rwlock_wrlock, mtx_lock: locks=1 if=zero
pthread_mutex_trylock, pthread_mutex_timedlock, pthread_mutex_clocklock, pthread_spin_trylock, mtx_trylock, mtx_timedlock: locks=1 if=zero
pthread_rwlock_tryrdlock, pthread_rwlock_trywrlock, pthread_rwlock_timedrdlock, pthread_rwlock_timedwrlock: locks=1 if=zero
pthread_mutex_unlock, pthread_spin_unlock, pthread_rwlock_unlock, mtx_unlock: unlocks=1
flockfile: locks=1
funlockfile: unlocks=1

# C++ strings and streams, whose text counts as the object's own
std::basic_string::*: scans=1
std::basic_string::basic_string: writes=1 scans=2 copies=2 to=1
std::basic_string::operator=, std::basic_string::assign: writes=1 scans=2 copies=2 to=1 returns=1
std::basic_string::operator+=, std::basic_string::append, std::basic_string::push_back: writes=1 copies=1,2 to=1 returns=1
std::basic_string::insert, std::basic_string::replace: writes=1 copies=1+ to=1 returns=1
std::basic_string::clear: writes=1 to=1
std::basic_string::c_str, std::basic_string::data, std::basic_string::operator[], std::basic_string::at: scans=1 returns=1
std::basic_string::substr: scans=1 copies=1 to=result
std::to_string: to=result
std::getline, std::operator>>: writes=1,2 source=2 returns=1
std::operator<<: writes=1 copies=1,2 to=1 returns=1
std::basic_ostream::operator<<: writes=1 returns=1
std::basic_ostringstream::str, std::basic_stringstream::str: scans=1 copies=1 to=result
`

// kernelRules are for Linux, which defines these functions itself.
const kernelRules = `
kmalloc, kzalloc, kcalloc, kmalloc_array, kmalloc_node, kzalloc_node, __kmalloc, kvmalloc, kvzalloc, kvcalloc, kvmalloc_array: allocates
vmalloc, vzalloc, kmem_cache_alloc, kmem_cache_zalloc, kmem_cache_alloc_node, kmem_cache_alloc_lru: allocates
kstrdup, kstrdup_const, kstrndup, kmemdup: scans=1 allocates copies=1 to=result
krealloc: frees=1 allocates copies=1 to=result if=nonzero
kfree, kfree_const, kfree_sensitive, kvfree, vfree: frees=1
kmem_cache_free: frees=2
copy_from_user, _copy_from_user, strncpy_from_user: writes=1 source=1
_printk, panic: format=1 scans=1
call_usermodehelper: scans=1 sink=1

mutex_lock, mutex_lock_nested, mutex_lock_io, down_read, down_write, down_read_nested, down_write_nested: locks=1
mutex_lock_interruptible, mutex_lock_killable, mutex_lock_interruptible_nested, mutex_lock_killable_nested: locks=1 if=zero
down_read_killable, down_read_interruptible, down_write_killable, down_write_killable_nested: locks=1 if=zero
mutex_trylock, down_read_trylock, down_write_trylock: locks=1 if=nonzero
mutex_unlock, up_read, up_write: unlocks=1
spin_lock, spin_lock_bh, spin_lock_irq, _raw_spin_lock, _raw_spin_lock_bh, _raw_spin_lock_irq, _raw_spin_lock_irqsave, _raw_spin_lock_nested: locks=1
spin_trylock, spin_trylock_bh, spin_trylock_irq, _raw_spin_trylock, _raw_spin_trylock_bh: locks=1 if=nonzero
spin_unlock, spin_unlock_bh, spin_unlock_irq, spin_unlock_irqrestore: unlocks=1
_raw_spin_unlock, _raw_spin_unlock_bh, _raw_spin_unlock_irq, _raw_spin_unlock_irqrestore, __raw_spin_unlock, __raw_spin_unlock_irq: unlocks=1
_raw_read_lock, _raw_read_lock_bh, _raw_read_lock_irq, _raw_read_lock_irqsave: locks=1
_raw_write_lock, _raw_write_lock_bh, _raw_write_lock_irq, _raw_write_lock_irqsave: locks=1
_raw_read_unlock, _raw_read_unlock_bh, _raw_read_unlock_irq, _raw_read_unlock_irqrestore, __raw_read_unlock, __raw_read_unlock_irq: unlocks=1
_raw_write_unlock, _raw_write_unlock_bh, _raw_write_unlock_irq, _raw_write_unlock_irqrestore, __raw_write_unlock, __raw_write_unlock_irq: unlocks=1
`
