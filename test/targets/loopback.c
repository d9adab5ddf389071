/* Preloaded into Slurm's programs, which would listen on every address: no setting of theirs covers srun's ports. */
#define _GNU_SOURCE
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int socket, __CONST_SOCKADDR_ARG wanted, socklen_t length) {
  if (wanted.__sockaddr__->sa_family != AF_INET) return syscall(SYS_bind, socket, wanted.__sockaddr__, length);
  struct sockaddr_in address = *wanted.__sockaddr_in__;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  return syscall(SYS_bind, socket, &address, sizeof address);
}
