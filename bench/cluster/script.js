/** Takes one lock and exits, as a cron job would. */
import { close, withLock } from './libraries.js';

await withLock('script', () => {});
await close();
process.exit();
