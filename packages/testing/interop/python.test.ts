import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { installPython } from "./python.js";

const exec = promisify(execFile);

test("files that ask for one environment at once share it, and none spoils it", async () => {
  const folder = mkdtempSync(join(tmpdir(), "proto-python-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const requirements = join(folder, "requirements.txt");
  // The comment makes it an environment that no earlier run has kept.
  writeFileSync(requirements, `# ${randomUUID()}\nmypy_extensions==1.1.0\n`);

  const use = async () => {
    const python = await installPython("shared", requirements);
    const environment = join(python, "../..");
    onTestFinished(() => rmSync(environment, { recursive: true, force: true }));
    const script = "import mypy_extensions; print(mypy_extensions.__file__)";
    const { stdout } = await exec(python, ["-B", "-c", script]);
    expect(stdout).toContain(`${environment}/`);
    return statSync(stdout.trim()).ino;
  };
  const files = await Promise.all([use(), use(), use()]);

  expect(new Set(files).size).toBe(1);
});
