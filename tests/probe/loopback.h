/* A port that no other test can take. */
#pragma once

/* A loopback socket that is bound and so refuses connections, until the caller listens on it. */
int bind_loopback(int *port);
