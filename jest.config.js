import { readFileSync } from 'node:fs';

const { exports } = JSON.parse(readFileSync(new URL('package.json', import.meta.url), 'utf8'));

// Tests import the package by its public names, and get the source behind each entry point.
const entryPoints = Object.entries(exports).map(([subpath, entry]) => [
  `^quorate${subpath.slice(1)}$`,
  (entry.default ?? entry).replace(/^\.\/(dist\/)?/, '<rootDir>/').replace(/\.js$/, '.ts'),
]);

const project = (displayName, testRegex, testPathIgnorePatterns = []) => ({
  displayName,
  testRegex,
  testPathIgnorePatterns,
  testEnvironment: '<rootDir>/tests/environment.js',
  roots: ['<rootDir>/tests'],
  extensionsToTreatAsEsm: ['.ts', '.tsx'],
  transform: { '\\.tsx?$': ['ts-jest', { useESM: true }] },
  moduleNameMapper: { ...Object.fromEntries(entryPoints), '^(\\.{1,2}/.*)\\.js$': '$1' },
});

// These need more than Node: browsers, brokers, and the package registry.
const outside = ['browser', 'broker', 'package'];
const outsideFolders = outside.map((name) => `/tests/${name}/`);

// Long searches and soaks.
const SLOW = '\\.slow\\.test\\.ts$';

export default {
  testTimeout: 60_000,
  // Jest leaves one core free by default, which on two cores runs the files one by one.
  maxWorkers: '100%',
  projects: [
    project('unit', '\\.test\\.ts$', [...outsideFolders, SLOW]),
    project('slow', SLOW, outsideFolders),
    ...outside.map((name) => project(name, `/tests/${name}/.*\\.test\\.ts$`)),
  ],
};
