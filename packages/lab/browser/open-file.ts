import { QuorateError } from '../../core/index.js';
import { LIMITS } from '../../formats/limits.js';
import type { Lab } from '../model/lab.js';
import { refuseAbove } from '../model/limits.js';

const FAILURE = 'The file cannot be opened';

/** Opens a file that the user picked or dropped. It is only ever read as data. */
export async function openFile(lab: Lab, file: File | undefined): Promise<void> {
  if (!file) return;
  try {
    const { name, size } = file;
    if (/\.[cm]?[jt]sx?$/i.test(name)) {
      throw new QuorateError(
        `The page runs no code from a file. For an algorithm, use: quorate lab ${name}`,
      );
    }
    refuseAbove(size, LIMITS.logLength, 'bytes');
    await lab.open({ source: { file: { name, text: await file.text() } } }, FAILURE);
  } catch (error) {
    lab.fail(FAILURE, error);
  }
}

export function acceptDrops(lab: Lab): void {
  addEventListener('dragover', (event) => event.preventDefault());
  addEventListener('drop', (event) => {
    const file = event.dataTransfer?.files[0];
    if (file) event.preventDefault();
    void openFile(lab, file);
  });
}
