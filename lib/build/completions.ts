/** Shell completions, from the commands' option tables. */
import { SERVICES } from '../stages/apis/index.ts';
import { optionsOf, type Command } from '../cli/command.ts';
import { flagName } from '../cli/options/kinds.ts';

/** One function for all commands. zsh runs it too, through its `bashcompinit`. */
export function completionScript(commands: Command[]): string {
  const names = commands.map(({ name }) => name);
  const firstOperands: Record<string, string[]> = {
    crawlpipe: names.filter((name) => name !== 'crawlpipe'),
    'fetch-api': Object.keys(SERVICES),
  };
  const cases = commands.flatMap((command) => {
    const { name } = command;
    const options = Object.entries(optionsOf(command)).map(([key, option]) => ({
      ...option,
      flag: `--${flagName(key)}`,
    }));
    const actions =
      firstOperands[name] ??
      command.usage.flatMap((form) => /^[a-z][\w|-]*/.exec(form)?.[0].split('|') ?? []);
    return [
      ...options.flatMap(({ flag, choices }) =>
        choices ? `"${name} ${flag} "*) choices='${choices.join(' ')}' ;;` : [],
      ),
      `"${name} "*" -"*) choices='${options.map(({ flag }) => flag).join(' ')}' ;;`,
      ...(actions.length > 0 ? [`"${name} ${name} "*) choices='${[...new Set(actions)].join(' ')}' ;;`] : []),
    ];
  });
  return `# Completions for the crawlpipe commands. Source this file from ~/.bashrc or ~/.zshrc.
if [ -n "\${ZSH_VERSION-}" ]; then
  autoload -Uz compinit bashcompinit
  whence compdef >/dev/null || compinit -i
  bashcompinit
fi

_crawlpipe() {
  local name=\${COMP_WORDS[0]##*/} previous=\${COMP_WORDS[COMP_CWORD-1]##*/} current=\${COMP_WORDS[COMP_CWORD]-} choices= prefix=
  # bash makes three words of --name=value, and zsh one.
  case "$previous $current" in
    --*' =') current= ;;
    '= '*) previous=\${COMP_WORDS[COMP_CWORD-2]} ;;
    *' --'*=*) previous=\${current%%=*} prefix=\${current%%=*}= current=\${current#*=} ;;
  esac
  if [ "$name" = crawlpipe ] && [ "$COMP_CWORD" -gt 1 ]; then name=\${COMP_WORDS[1]}; fi
  case "$name $previous $current" in
    ${cases.join('\n    ')}
  esac
  COMPREPLY=($(compgen -P "$prefix" -W "$choices" -- "$current"))
}
complete -o default -F _crawlpipe ${names.join(' ')}
`;
}
