/** The system's own list of sockets, which has those whose files were deleted too. */
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, realpathSync } from 'node:fs';

/** Text in which the name of every open socket occurs. It is empty if the system does not tell. */
export function listOpenSockets(): string {
  try {
    if (process.platform === 'win32') return readdirSync('\\\\.\\pipe\\').join('\n');
    if (process.platform !== 'linux') {
      return execFileSync('/usr/sbin/netstat', ['-an', '-f', 'unix'], { encoding: 'utf8' });
    }
    // One reading can skip a line while other sockets close.
    return readFileSync('/proc/net/unix', 'utf8') + readFileSync('/proc/net/unix', 'utf8');
  } catch {
    return '';
  }
}

/**
 * Whether the folder is mounted from elsewhere, as a container's volume is. The sockets of other
 * containers are not in the list. A service's private /tmp is such a mount too, but is not shared.
 */
export function isOnVolume(folder: string): boolean {
  if (process.platform !== 'linux') return false;
  const path = `${realpathSync(folder)}/`;
  return readFileSync('/proc/self/mountinfo', 'utf8')
    .split('\n')
    .map((line) => line.split(' ').map((field) => field.replaceAll('\\040', ' ')))
    .some(([, , , source, at]) => source !== '/' && at !== '/tmp' && path.startsWith(`${at}/`));
}
