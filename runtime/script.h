/* SPDX-License-Identifier: MIT-0 */
/* script.h: what the fields of a struct c2cuda_step mean.  It is part of the interface between
   objects and the runtime, so numbers may only be added. */
#ifndef C2CUDA_RUNTIME_SCRIPT_H
#define C2CUDA_RUNTIME_SCRIPT_H

/* A type is its size in bytes, and at most one of the flags. */
enum {
    SCRIPT_SIZE = 31,
    SCRIPT_SIGNED = 32,
    SCRIPT_REAL = 64,
    SCRIPT_BOOL = 128
};

/* Unless it says otherwise, a step gives the register TO a value of TYPE, which it computes from
   the registers LEFT and RIGHT.  LEFT has the type FROM. */
enum script_op {
    SCRIPT_END,
    SCRIPT_INTEGER,   /* LEFT and RIGHT are its low and high halves. */
    SCRIPT_CONSTANT,  /* Number LEFT of the script's reals. */
    SCRIPT_INPUT,     /* At the offset LEFT in the argument block. */
    SCRIPT_STORAGE,   /* The address of an object that lives inside the region. */
    SCRIPT_UNDEFINED, /* An uninitialised variable. */
    SCRIPT_MOVE,
    SCRIPT_LOAD,
    SCRIPT_STORE, /* RIGHT at the address LEFT.  TEXT is the layout of what its pointer leads to. */
    SCRIPT_JUMP,  /* To the step TO. */
    SCRIPT_UNLESS, /* Likewise, unless LEFT. */
    /* An iteration of the vouched loop number RIGHT starts.  Its counter is LEFT and has the name
       TEXT, unless that is empty. */
    SCRIPT_ITERATE,
    SCRIPT_LEAVE,    /* No such loop is running any more. */
    SCRIPT_ARGUMENT, /* LEFT is the next for the call that follows. */
    SCRIPT_LIBRARY,  /* Call the function TEXT of libm. */
    /* These call the function TEXT, whose address is the first argument. */
    SCRIPT_INVOKE, /* Through the script's INVOKE, with the number LEFT. */
    SCRIPT_PRINT,
    SCRIPT_FAIL,
    SCRIPT_CONVERT,
    SCRIPT_BITCAST,
    SCRIPT_NEGATE,
    SCRIPT_COMPLEMENT,
    SCRIPT_NOT,
    SCRIPT_ABS,
    SCRIPT_ADD,
    SCRIPT_SUBTRACT,
    SCRIPT_MULTIPLY,
    SCRIPT_DIVIDE,
    SCRIPT_REMAINDER,
    SCRIPT_FLOOR_DIVIDE,
    SCRIPT_MIN,
    SCRIPT_MAX,
    SCRIPT_AND,
    SCRIPT_OR,
    SCRIPT_XOR,
    SCRIPT_SHIFT_LEFT,
    SCRIPT_SHIFT_RIGHT,
    SCRIPT_LESS,
    SCRIPT_LESS_EQUAL,
    SCRIPT_GREATER,
    SCRIPT_GREATER_EQUAL,
    SCRIPT_EQUAL,
    SCRIPT_NOT_EQUAL
};

/* Of a step, and of the script if any step has them. */
enum script_flag {
    SCRIPT_FUSES = 1,    /* The product may be added without being rounded. */
    SCRIPT_LOOSE = 2,    /* The flags let GCC rewrite the arithmetic, as -ffast-math does. */
    SCRIPT_REGROUPS = 4, /* A reduction clause names the variable that it assigns. */
    SCRIPT_VENDOR = 8,   /* A device's library may give other bits. */
    SCRIPT_PRINTS = 16,  /* SCRIPT_PRINT */
    SCRIPT_VOUCHES = 32, /* SCRIPT_ITERATE */
    SCRIPT_ANY_ZERO = 64 /* Given zeros of unlike sign, it may return either. */
};

/* A layout is the text of a C type, which lets the runtime name the element at an address:

       *BYTES,LAYOUT      what a pointer leads to: elements of that size
       [BYTES,LAYOUT      an array of such elements
       {MEMBER...}        a structure or union; MEMBER is FIRST_BIT,BITS,NAME,LAYOUT
       iBITS,  uBITS,  fBITS,  zBITS,     a signed, unsigned, real or complex number

   If the size varies, BYTES is minus that of the largest part that is fixed.
   A flexible array has 0 BITS, and a pointer to its structure has 0 BYTES. */

#endif
