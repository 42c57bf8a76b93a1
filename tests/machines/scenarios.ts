import { readFileSync } from 'node:fs';
import { simulate, type Scenario } from 'quorate';
import { readScenario } from 'quorate/formats';
import { loadAlgorithm } from 'quorate/machines';

/** Runs a shipped scenario. */
export async function play(name: string, changes: Scenario = {}) {
  const text = readFileSync(new URL(`../../scenarios/${name}.yaml`, import.meta.url), 'utf8');
  const { algorithm, scenario } = readScenario(text, `${name}.yaml`);
  return simulate(await loadAlgorithm(algorithm), { ...scenario, ...changes });
}
