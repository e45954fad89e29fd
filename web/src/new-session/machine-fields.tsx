import type { Plan } from "./use-plan.ts";

export function MachineField({ machine, machines, named, isElsewhere, choose }: Plan) {
  return (
    <>
      <select
        aria-label="Machine"
        value={machine}
        onChange={({ target }) => choose({ machine: target.value, project: undefined, branch: undefined })}
      >
        {machines?.enum?.map((value, index) => (
          <option key={value} value={value}>
            {machines.enumLabels?.[index]}
          </option>
        ))}
      </select>
      {isElsewhere && !named && <small>Another machine works in its own clone of this folder's repository.</small>}
    </>
  );
}

export function ProjectField({ named, project, choose }: Plan) {
  return (
    <>
      <select aria-label="Project" value={project?.path} onChange={({ target }) => choose({ project: target.value })}>
        {named?.projects.map(({ name, path }) => (
          <option key={path} value={path}>
            {name}
          </option>
        ))}
      </select>
      <small>{project?.path}</small>
    </>
  );
}
