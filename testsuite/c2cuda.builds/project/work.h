/* The program that the suites here build in many ways.  It is C89, and draws no warning. */
enum {
    SIZE = 300
};

void smooth(int n, double (*out)[SIZE], double (*in)[SIZE]);
void one(int n, long *a);
void two(int n, long *a);
void left(int n, long *a);
void right(int n, long *a);
