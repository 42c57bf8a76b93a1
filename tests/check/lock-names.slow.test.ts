import { check } from 'quorate';
import { electedLock, registerLock } from 'quorate/machines';

test.each([electedLock, registerLock])(
  '$name holds with two names on one election',
  async (algorithm) => {
    const { verdict, violation } = await check(algorithm, { sections: ['a', 'b'] });
    expect(violation?.story).toBeUndefined();
    expect(verdict).toBe('holds');
  },
  240_000,
);
