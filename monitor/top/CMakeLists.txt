lifeguard_part(top
    SOURCES feed.c layout.c plain.c remote.c screen.c view.c
    PUBLIC monitor
    PRIVATE PkgConfig::curl PkgConfig::ncurses)
