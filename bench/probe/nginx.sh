# shellcheck shell=bash
# nginx on loopback addresses, for the prober's benchmark. Its files go in $work.
: "${work:?}"

# addresses COUNT: that many in 127.0.0.0/8, one a line.
addresses() {
    awk -v count="$1" 'BEGIN { for (i = 0; i < count; i++) printf "127.1.%d.%d\n", i / 250, i % 250 + 1 }'
}

# make_certificates COUNT: an authority, and from it a certificate for each ten of that many addresses.
make_certificates() {
    local request=(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2) ten
    "${request[@]}" -subj /CN=authority -keyout "$work/ca.key" -out "$work/ca.pem"
    addresses "$1" | xargs -n 10 | while read -r ten; do
        "${request[@]}" -subj /CN=site -keyout "$work/${ten%% *}.key" -out "$work/${ten%% *}.pem" \
            -CA "$work/ca.pem" -CAkey "$work/ca.key" -addext basicConstraints=CA:FALSE \
            -addext "subjectAltName=IP:${ten// /,IP:}"
    done
} 2>/dev/null

# write_server ADDRESSES [ssl]
write_server() {
    cat <<END
    server {
        $(tr ' ' '\n' <<<"$1" | sed "s/.*/listen &:$port backlog=4096 ${2:-};/")
        ${2:+ssl_certificate $work/${1%% *}.pem; ssl_certificate_key $work/${1%% *}.key;}
        location / { return 200 "$(printf '%01000d' 0)"; }
        location /slow/ { echo_sleep 0.05; echo done; }
    }
END
}

# write_config COUNT [ssl]
write_config() {
    local group size=$1
    if [ $# -gt 1 ]; then size=10; fi
    cat <<END
load_module /usr/lib/nginx/modules/ngx_http_echo_module.so;
pid $work/nginx.pid;
events { worker_connections $(($1 + 8000)); multi_accept on; }
http {
    access_log off;
    keepalive_requests 10000000;
    ssl_protocols TLSv1.3;
    ssl_ecdh_curve X25519;
    $(printf "%s_temp_path $work;" client_body proxy fastcgi uwsgi scgi)
    $(addresses "$1" | xargs -n "$size" | while read -r group; do write_server "$group" "${2:-}"; done)
}
END
}

stop_nginx() {
    if [ -s "$work/nginx.pid" ]; then
        local pid
        pid=$(cat "$work/nginx.pid")
        kill "$pid"
        while [ -e "$work/nginx.pid" ]; do sleep 0.05; done
    fi
}

# start_nginx COUNT [ssl]: listens on that many addresses, and sets $port.
start_nginx() {
    stop_nginx
    for _ in 1 2 3; do
        port=$((20000 + RANDOM % 10000))
        write_config "$@" >"$work/nginx.conf"
        if PATH=$PATH:/usr/sbin nginx -p "$work" -e "$work/nginx.log" -c "$work/nginx.conf"; then
            return
        fi
    done
    return 1
}
