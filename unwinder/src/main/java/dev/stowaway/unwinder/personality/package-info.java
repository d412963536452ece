/** The personality routines of C++ and C: what a frame does with an exception. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.unwinder.personality;

import org.apiguardian.api.API;
