/** The rules that unwind one frame, whichever table they came from. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.abi.frame;

import org.apiguardian.api.API;
