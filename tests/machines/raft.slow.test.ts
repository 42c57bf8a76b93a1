import { check } from 'quorate';
import { raft } from 'quorate/machines';

test.each([{}, { crash: 1 }, { restart: 1 }])(
  'it holds at its default size with the faults %j',
  async (faults) => {
    expect((await check(raft, { faults })).verdict).toBe('holds');
  },
);
