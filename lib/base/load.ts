/** Loads a library on its first use, where there is no waiting for `import()`. */
export function loadLibrary<Library>(name: string): Library {
  return process.getBuiltinModule('node:module').createRequire(import.meta.url)(name) as Library;
}
