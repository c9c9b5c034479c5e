# The supervisor on an SSH host, which needs nothing there but a POSIX shell.
# $mark is NAME=value; whatever has it in its environment belongs to the command.

marked() {
	if [ -d /proc/self ]; then
		grep -lsaF -- "$mark" /proc/[0-9]*/environ | cut -d/ -f3
	else
		ps -xEww -o pid= -o command= | while read -r pid rest; do
			case $rest in *"$mark"*) echo "$pid" ;; esac
		done
	fi
}

end_all() {
	for signal in TERM KILL KILL; do
		pids=$(marked)
		[ -n "$pids" ] || return 0
		kill -s $signal $pids 2>/dev/null
		[ -z "$(marked)" ] || sleep 1
	done
}

supervise() {
	# With no terminal there is no hang-up signal, so watch for sshd to go.
	(
		while kill -0 $PPID && kill -0 $$; do sleep 1; done
		end_all
	) </dev/null >/dev/null 2>&1 &
	watcher=$!
	(export "$mark" && exec "$@")
	code=$?
	end_all
	kill $watcher 2>/dev/null
	exit $code
}
