/* What the host and the kernels share. It is both C and OpenCL C. */
#ifndef SPH_PARTICLE_H
#define SPH_PARTICLE_H

#define GAMMA 1.4F

/* A particle's support, in units of the spacing between particles around it. */
#define SUPPORT 3.6F

typedef struct particle {
    float x, y;
    float vx, vy;
    float energy; /* Thermal, for each unit of mass. */
    float density;
    float support;
    float ax, ay, heating; /* The rates of change of vx, vy and energy. */
    unsigned int id;
    unsigned int owned; /* 0 in a ghost, which is a copy of another rank's particle. */
} particle;

/* The tube runs along x from -end to end, and is periodic in y. It is covered by square cells. */
typedef struct tube {
    float end;
    float wall; /* Particles beyond this stay where they are, and hold the others in. */
    float width;
    float mass;  /* Of one particle. */
    float reach; /* The largest support. */
    float cell_size;
    int columns, rows;
} tube;

#endif
